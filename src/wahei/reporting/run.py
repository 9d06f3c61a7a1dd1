"""The metrics of a pipeline run, as rows of the report's tables."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple


class Method(NamedTuple):
    """The scores of one mapping method."""

    name: str
    forward: dict[str, Any]  # in the format of `wahei evaluate`
    reverse: dict[str, Any]
    dev_mrr: float
    retrieval: float | None  # P@1 on sentences
    is_converged: bool

    @classmethod
    def from_metrics(cls, name: str, metrics: dict[str, Any]) -> Method:
        """Return the row of the method `name` from its `metrics`, the result of `score_model`."""
        sentence_scores = metrics.get("sentence_retrieval")
        return cls(
            name,
            _get_default_retrieval_scores(metrics["induction"]["forward"]),
            _get_default_retrieval_scores(metrics["induction"]["reverse"]),
            metrics["dev"]["mrr"],
            _get_default_retrieval_scores(sentence_scores["forward"])["p_at_1"] if sentence_scores else None,
            metrics["training"].get("converged") is not False,
        )


@dataclass(frozen=True)
class Run:
    """All methods, corpus statistics and sentence translation scores of a run."""

    methods: list[Method]
    selected_method: str  # the method that the rest of the page is about
    corpus: dict[str, Any]  # metrics/corpus.json
    translation: dict[str, dict[str, Any]] = field(default_factory=dict)  # by the map that initialized it


def _get_default_retrieval_scores(scores: dict[str, Any]) -> dict[str, Any]:
    """Return the first value of `scores`, which belongs to the model's default retrieval method."""
    return next(iter(scores.values()))
