"""The `Translator` and `Model` protocols, and the candidates that they return."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, Self, runtime_checkable

from wahei.dictionary.pairs import Dictionary
from wahei.text.vocabulary import Vocabulary
from wahei.utils.errors import WaheiError

if TYPE_CHECKING:
    from wahei.models.shared_space import SharedSpace


class Candidate(NamedTuple):
    """A candidate translation and its score; higher is better."""

    word: str
    score: float

    @property
    def guessed_from(self) -> str | None:
        """The form that a `Guess` was derived from, or None if the query itself has evidence."""
        return None


class Guess(Candidate):
    """A candidate for an out-of-vocabulary query. It unpacks as `word, score`, like a `Candidate`."""

    _guessed_from: str

    def __new__(cls, word: str, score: float, guessed_from: str) -> Self:
        guess = super().__new__(cls, word, score)
        guess._guessed_from = guessed_from
        return guess

    @property
    def guessed_from(self) -> str:
        """The known form whose translation this is, or the query itself if `word` is a copy of it."""
        return self._guessed_from

    def _replace(self, **changes: Any) -> Self:
        fields: dict[str, Any] = self._asdict() | {"guessed_from": self.guessed_from} | changes
        return type(self)(**fields)

    __replace__ = _replace

    def __getnewargs__(self) -> tuple[str, float, str]:
        return self.word, self.score, self.guessed_from

    def __repr__(self) -> str:
        return f"Guess(word={self.word!r}, score={self.score!r}, guessed_from={self.guessed_from!r})"


class Translator(Protocol):
    """The minimal interface that evaluation and reports require. Users may implement it."""

    @property
    def source_words(self) -> Vocabulary:
        """The source vocabulary."""

    @property
    def target_words(self) -> Vocabulary:
        """The target vocabulary."""

    @property
    def seeds(self) -> Dictionary:
        """The training pairs, whose source words are excluded from evaluation."""

    def translate(self, words: Sequence[str], k: int) -> list[list[Candidate]]:
        """Return up to `k` candidates for each of `words`, best first; none for an untranslatable word."""

    def reversed(self) -> Self:
        """Return the translator of the opposite direction."""


@runtime_checkable
class Model(Translator, Protocol):
    """The interface of all built-in translators. `to_model` adapts any other `Translator` to it."""

    @property
    def training(self) -> dict[str, Any]:
        """The training method's settings and statistics."""

    @property
    def is_calibrated(self) -> bool:
        """Whether a candidate's score is the probability that it is correct."""

    @property
    def space(self) -> SharedSpace | None:
        """The model's cross-lingual vectors, if any. They may cover only the most frequent words."""

    @property
    def rejected(self) -> Dictionary:
        """The pairs that a reviewer rejected."""

    @property
    def retrievals(self) -> tuple[str, ...]:
        """The names that `with_retrieval` accepts, the default first."""

    def example(self, word: str, translation: str) -> tuple[str, str] | None:
        """Return a sentence pair in which `word` is aligned with `translation`, or None."""

    def with_retrieval(self, retrieval: str) -> Self:
        """Return this model, ranking by `retrieval`. Raise `WaheiError` if it is not supported."""

    def with_device(self, device: str) -> Self:
        """Return this model, running its nearest neighbor searches, if any, on `device`."""


class ModelDefaults:
    """Default `Model` members, for a model that ranks by its own scores.

    A subclass adds `training`, `space` and the members of `Translator`.
    """

    is_calibrated: bool = False
    rejected: Dictionary = ()
    retrievals: tuple[str, ...] = ("confidence",)

    def example(self, word: str, translation: str) -> tuple[str, str] | None:
        """Return None: the model stores no sentence pair for `word` and `translation`."""
        return None

    def with_retrieval(self, retrieval: str) -> Self:
        """Return `self`. `retrieval` must be in `retrievals`, or be "csls", the API's default."""
        if retrieval not in ("csls", *self.retrievals):
            raise WaheiError(
                f"`retrieval` must not be set for a model that ranks by its own scores, got {retrieval!r}"
            )
        return self

    def with_device(self, device: str) -> Self:
        """Return `self`: the model runs no search that `device` could apply to."""
        return self


class _TranslatorAdapter(ModelDefaults):
    space = None

    def __init__(self, translator: Translator) -> None:
        self._translator = translator
        self.source_words, self.target_words = translator.source_words, translator.target_words
        self.seeds = translator.seeds

    @property
    def training(self) -> dict[str, Any]:
        return getattr(self._translator, "training", {})

    def translate(self, words: Sequence[str], k: int = 5) -> list[list[Candidate]]:
        return self._translator.translate(words, k)

    def reversed(self) -> Self:
        return type(self)(self._translator.reversed())


def to_model(translator: Translator) -> Model:
    """Return `translator` if it implements `Model`, or else an adapter that adds the default members."""
    return translator if isinstance(translator, Model) else _TranslatorAdapter(translator)


def check_queries(words: Sequence[str], k: int) -> None:
    """Raise `WaheiError` if `words` is a single string or `k` is less than 1."""
    if isinstance(words, str):
        raise WaheiError(f"`words` must be a list of words, such as [{words!r}], got a string")
    if k < 1:
        raise WaheiError(f"`k` must be at least 1, got {k}")
