"""Batched beam search that returns the same beams as `generate` in transformers."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
import torch

from wahei.lm.generation.decoder_state import DecoderState, batch_prompts, create_decoder_state
from wahei.lm.generation.prompt_builder import Prompt
from wahei.lm.generation.trie import END, Trie
from wahei.lm.loading import LanguageModel
from wahei.lm.tokenization import Tokens
from wahei.utils.arrays import Floats, Ints
from wahei.utils.logging import track_progress


class Beam(NamedTuple):
    """A hypothesis: the generated `tokens` and their log-probability `score`."""

    score: float
    tokens: Tokens
    trie: Trie | None = None  # the allowed continuations in constrained decoding


Continuations = tuple[Ints, Floats]  # next tokens, and their log-probabilities


class DecodingConstraint(Protocol):
    """Defines the tokens that may extend a beam, and when a beam is finished."""

    is_length_normalized: bool  # whether a finished beam's score is divided by its length

    def score_continuations(
        self, log_probs: torch.Tensor, beams: Sequence[Beam], beam_width: int
    ) -> list[Continuations]:
        """Return the candidate tokens of each of `beams`, scored by its row of `log_probs`.

        `beam_width` is the number of beams that the search keeps.
        """

    def is_finished(self, tokens: Tokens) -> bool:
        """Return whether a beam with `tokens` is complete."""


class FreeDecoding:
    """The thesis's unconstrained decoding, which stops at end-of-sequence or after `max_new_tokens`."""

    is_length_normalized = True

    def __init__(self, model: LanguageModel, max_new_tokens: int) -> None:
        end_ids = model.network.generation_config.eos_token_id
        self._end_ids = set(end_ids if isinstance(end_ids, list) else [end_ids])
        self._max_new_tokens = max_new_tokens

    def score_continuations(
        self, log_probs: torch.Tensor, beams: Sequence[Beam], beam_width: int
    ) -> list[Continuations]:
        """Return for each row of `log_probs` enough top tokens to leave `beam_width` unfinished beams.

        `beams` is unused.
        """
        top_k = log_probs.topk(min(beam_width + len(self._end_ids), log_probs.shape[1]))
        return list(zip(top_k.indices.cpu().numpy(), top_k.values.cpu().numpy(), strict=True))

    def is_finished(self, tokens: Tokens) -> bool:
        """Return whether `tokens` ends with end-of-sequence or has the maximum length."""
        return tokens[-1] in self._end_ids or len(tokens) == self._max_new_tokens


class VocabularyConstraint:
    """Restricts each beam to the words of its trie.

    A score is the log-probability of the word followed by any of `word_end_ids`. Without that factor, a word
    would always outscore the longer words of which it is a prefix.
    """

    is_length_normalized = False

    def __init__(self, model: LanguageModel, word_end_ids: Sequence[int]) -> None:
        vocabulary_size = model.network.get_output_embeddings().weight.shape[0]
        self._end_ids = torch.tensor(
            [end for end in word_end_ids if end < vocabulary_size], device=model.network.device
        )

    def score_continuations(
        self, log_probs: torch.Tensor, beams: Sequence[Beam], beam_width: int
    ) -> list[Continuations]:
        """Return the tokens that the trie of each of `beams` allows, scored by its row of `log_probs`.

        `beam_width` is unused.
        """
        allowed_tokens = [beam.trie.tokens for beam in beams if beam.trie]
        sizes = list(map(len, allowed_tokens))
        rows, tokens = (
            torch.as_tensor(array, device=log_probs.device)
            for array in (np.repeat(np.arange(len(sizes)), sizes), np.concatenate(allowed_tokens))
        )
        scores, is_end = log_probs[rows, tokens], tokens == END
        scores[is_end] = log_probs[rows[is_end]].index_select(1, self._end_ids).logsumexp(1)
        return list(
            zip(allowed_tokens, np.split(scores.cpu().numpy(), np.cumsum(sizes[:-1], dtype=int)), strict=True)
        )

    def is_finished(self, tokens: Tokens) -> bool:
        """Return whether `tokens` ends with the end-of-word marker."""
        return tokens[-1] == END


def run_beam_search(
    model: LanguageModel,
    prompts: Sequence[Prompt],
    tries: Sequence[Trie | None],
    constraint: DecodingConstraint,
    beam_width: int,
    batch_size: int,
) -> list[list[Beam]]:
    """Return the `beam_width` best finished beams of each of `prompts`, in descending order of score.

    `tries` has one entry per prompt for `constraint`. `model` decodes `batch_size` prompts at a time.
    """
    searches = [_PromptSearch(constraint, beam_width, trie) for trie in tries]
    batches = list(batch_prompts(model, prompts, batch_size))
    with torch.no_grad(), model.autocast():
        for indices in track_progress(batches, "prompting", unit="batch"):
            decoder_state = create_decoder_state(model, [prompts[index] for index in indices])
            _run_searches(decoder_state, [searches[index] for index in indices], constraint, beam_width)
    return [search.finished_beams for search in searches]


class _PromptSearch:
    """The active and finished beams of one prompt."""

    def __init__(self, constraint: DecodingConstraint, beam_width: int, trie: Trie | None) -> None:
        self._constraint = constraint
        self._beam_width = beam_width
        self.active_beams = [Beam(0.0, (), trie)]
        self.finished_beams: list[Beam] = []

    def extend_beams(self, continuations: Sequence[Continuations]) -> list[int]:
        """Extend the beams with their `continuations`, prune them, and return each active beam's parent
        index.
        """
        parents = np.repeat(np.arange(len(continuations)), [len(tokens) for tokens, _ in continuations])
        tokens, scores = map(np.concatenate, zip(*continuations, strict=True))
        scores = scores + np.array([beam.score for beam in self.active_beams])[parents]
        length = len(self.active_beams[0].tokens) + 1 if self._constraint.is_length_normalized else 1
        active: list[tuple[int, Beam]] = []
        for rank, index in enumerate(np.argsort(-scores, kind="stable")):
            parent, token = self.active_beams[parents[index]], int(tokens[index])
            beam = Beam(
                float(scores[index]), (*parent.tokens, token), parent.trie and parent.trie.branches[token]
            )
            if not self._constraint.is_finished(beam.tokens):
                active.append((int(parents[index]), beam))
            elif rank < self._beam_width:
                self.finished_beams.append(Beam(beam.score / length, beam.tokens))
            if len(active) == self._beam_width:
                break
        self.finished_beams = sorted(self.finished_beams, key=lambda beam: -beam.score)[: self._beam_width]
        if len(self.finished_beams) == self._beam_width:
            viable = [entry for entry in active if entry[1].score / length > self.finished_beams[-1].score]
            # A summed score only decreases, so a worse beam is pruned. A length-normalized one can increase.
            active = active if viable and self._constraint.is_length_normalized else viable
        self.active_beams = [beam for _, beam in active]
        return [parent for parent, _ in active]


def _run_searches(
    decoder_state: DecoderState,
    searches: list[_PromptSearch],
    constraint: DecodingConstraint,
    beam_width: int,
) -> None:
    while True:
        continuations = constraint.score_continuations(
            decoder_state.log_probs, [beam for search in searches for beam in search.active_beams], beam_width
        )
        parents: list[int] = []
        offset = 0
        for search in searches:
            prompt_continuations = continuations[offset : offset + len(search.active_beams)]
            parents += [offset + parent for parent in search.extend_beams(prompt_continuations)]
            offset += len(prompt_continuations)
        if not (searches := [search for search in searches if search.active_beams]):
            return
        decoder_state.advance(
            parents, [beam.tokens[-1] for search in searches for beam in search.active_beams]
        )
