"""The thesis's main claims, their published figures, and their measurement on the stored runs."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from benchmarks.studies.effects import (
    FAILS,
    HOLDS,
    UNKNOWN,
    Effect,
    compare_rows,
    compute_correlation_effect,
    compute_paired_effect,
    get_item_scores,
    select_rows,
)


class TestedClaim(NamedTuple):
    """A claim that some gain is positive. `published` is the thesis's gain on each pair, if it prints one."""

    source: str
    text: str
    measure: Callable[[], Effect]
    published: dict[str, float] | str
    translation_run: str | None = None  # the claim is uninformative if that run's BLEU is near zero


class DescriptiveClaim(NamedTuple):
    """A claim that has no significance test. `measure` returns the measured figures and the verdict."""

    source: str
    text: str
    measure: Callable[[], tuple[str, str]]
    published: str


_PAIRS = ("en-mni", "en-it", "en-fi", "en-hi", "en-ja")
_VARIANTS = ("FA", "DCA", "DCAR", "ECA", "ECAR")
_SELECTED, _REGULARIZED = ["DCA", "ECA"], ["DCAR", "ECAR"]
_MAX_NEGLIGIBLE_INCREASE = 0.16  # in the mean hub score, as §4.6.6 calls it

# P@5 of each variant on each pair. Table 4.6, and for retrieval table 4.8.
_REGRESSION = [
    (1.38, 1.23, 5.38, 1.38, 4.61), (3.85, 4.15, 11.23, 2.61, 6.77), (0.92, 1.85, 8.61, 1.23, 4.92),
    (2.00, 1.38, 5.69, 1.23, 3.38), (1.23, 1.38, 2.00, 3.08, 8.69),
]  # fmt: skip
_PROCRUSTES = [
    (12.14, 13.86, 13.98, 13.14, 14.13), (45.71, 48.00, 45.14, 47.28, 47.28),
    (16.00, 17.71, 17.86, 17.28, 18.14), (27.00, 30.14, 30.71, 26.71, 31.00),
    (14.71, 15.00, 15.56, 15.57, 15.57),
]  # fmt: skip
_RETRIEVAL = [
    (6.6, None, 6.4, None, 6.9), (13.7, None, 14.4, None, 14.0), (8.3, None, 8.1, None, 8.8),
    (1.7, None, 2.1, None, 3.0), (1.3, None, 1.6, None, 1.9),
]  # fmt: skip


_bind_paired = partial(partial, compute_paired_effect)
_bind_correlation = partial(partial, compute_correlation_effect)


def _label_gains(*gains: float) -> dict[str, float]:
    return dict(zip(_PAIRS, gains, strict=False))


def _compare_variants(
    table: Sequence[tuple], run: str, better: list[str], baseline: list[str], **values: object
):
    """Return the measure of the `better` variants against `baseline` in `run`, and the gains in `table`.

    The thesis has no polar-factor control, so its gain over FAO is taken as that over FA.
    """

    def average_variants(row: tuple, names: list[str]) -> float:
        return np.mean([row[_VARIANTS.index(name.removesuffix("O"))] for name in names])

    published = _label_gains(
        *(average_variants(row, better) - average_variants(row, baseline) for row in table)
    )
    return _bind_paired(run, "variant", better, baseline, **values), published


def _compare_sets(run: str, close: str, distant: str, **values: object) -> Effect:
    scores = get_item_scores(run, **values)
    return Effect.from_samples({distant: (scores[close], scores[distant])})


def _compare_top_words() -> Effect:
    def get_matches(row: dict) -> np.ndarray:
        return 100 * (np.arange(row["items"]) < round(row["matched"] * row["items"] / 100))

    central, frequent = (select_rows("top-words", measure=name) for name in ("eigenvector", "frequency"))
    return Effect.from_samples(
        {name: (get_matches(central[name][0]), get_matches(frequent[name][0])) for name in central}
    )


def _compare_shot_gains() -> Effect:
    """Return the gain from 0 to 5 shots, less the gain from 5 to 10."""
    zero, five, ten = (get_item_scores("language-models", shots=shots) for shots in (0, 5, 10))
    return Effect.from_item_scores({name: (five[name] - zero[name], ten[name] - five[name]) for name in ten})


def _check_zipf_slopes() -> tuple[str, str]:
    english, manipuri = (row["slope"] for row in select_rows("zipf")["en-mni"])
    return f"slope {manipuri:.2f}, and English {english:.2f}", HOLDS if manipuri < english else FAILS


def _check_hubness() -> tuple[str, str]:
    def get_hub_means(name: str) -> np.ndarray:
        return np.array(
            [[row["hub_mean"] for row in rows] for rows in select_rows("hubness", map=name).values()]
        )

    increases = get_hub_means("regularised") - get_hub_means("orthogonalized")
    return (
        f"{increases.min():+.2f} to {increases.max():+.2f}",
        HOLDS if increases.max() <= _MAX_NEGLIGIBLE_INCREASE else UNKNOWN,
    )


def _check_penalty_exceeds_singular_value() -> tuple[str, str]:
    rows = [row for set_rows in select_rows("lambda", delta=0).values() for row in set_rows]
    above_count = sum(row["lambda"] > row["smallest_singular_value"] for row in rows)
    return f"in {above_count} of {len(rows)} cells", HOLDS if above_count == len(rows) else FAILS


def _check_isomorphism() -> tuple[str, str]:
    rows_by_set = select_rows("isomorphism")
    tests = ("second", "third", "eigenvalue_distance")
    identical_count = sum(
        len({tuple(row[test] for test in tests) for row in rows}) == 1 for rows in rows_by_set.values()
    )
    assert identical_count == len(rows_by_set), "an orthogonal map changed cosines within a language"
    return f"both tests are the same for FA, DCAR and ECAR on all {identical_count} sets", FAILS


def _measure_same_root_similarity() -> Effect:
    def get_cosines(system: str) -> dict[str, np.ndarray]:
        # Subtract the cosine of random word pairs, which a map can raise for all words alike.
        return {
            name: 100 * (np.array(row["cosines"]) - row["cosine_at_random"])
            for name, (row,) in select_rows("mace-closeness", system=system).items()
        }

    mace, baseline = get_cosines(_MACE), get_cosines(_LI)
    return Effect.from_item_scores({name: (mace[name], baseline[name]) for name in mace})


_MACE, _LI = "MACE single, edit 1", "Li et al."
_EDIT_1, _EDIT_3 = ([f"MACE {kind}, edit {edit}" for kind in ("single", "multiple")] for edit in (1, 3))
_LARGE_SEED_COUNTS, _ABLATIONS = [600, 1200, 2400], ["FAO", "FADCR", "FAFR", "DCAO", "DCAFR"]
_MBERT, _T5 = "google-bert/bert-base-multilingual-cased", "google/flan-t5-small"
_GENERATOR = "HuggingFaceTB/SmolLM2-135M-Instruct"

CLAIMS: dict[str, list[TestedClaim | DescriptiveClaim]] = {
    "Chapter 3: known methods on Manipuri": [
        TestedClaim(
            "Table 3.3",
            "Procrustes, with as much text and 300 seeds: en-it beats en-mni",
            partial(_compare_sets, "close-and-distant", "en-it-third", "en-mni"),
            _label_gains(42.21),
        ),
        TestedClaim(
            "Table 3.3",
            "Li et al.'s fused system beats Procrustes",
            _bind_paired("methods", "method", _LI, "procrustes"),
            _label_gains(10.35),
        ),
        TestedClaim(
            "Table 3.3",
            "Without seeds, VecMap beats the adversarial MUSE",
            _bind_paired("methods", "method", "vecmap-unsupervised", "muse-iternorm"),
            _label_gains(12.15),
        ),
        TestedClaim(
            "Table 3.3",
            "Procrustes: static vectors beat EMBERT's",
            _bind_paired("methods", "method", "procrustes", "embert, procrustes"),
            _label_gains(22.94),
        ),
        TestedClaim(
            "§3.5.4",
            "Stemming Manipuri helps",
            _bind_paired("stemming", "text", "stemmed", "unstemmed, any form right"),
            _label_gains(6.07),
        ),
        TestedClaim(
            "Table 3.5",
            "Frequencies correlate more in right pairs than in wrong ones (ρ)",
            _bind_correlation("frequency-correlation", pairs="right"),
            _label_gains(43, 69),
        ),
        TestedClaim(
            "Figure 3.2",
            "Text as written beats shuffled text",
            _bind_paired("word-order", "order", "as written", "shuffled"),
            "a plot",
        ),
        DescriptiveClaim("Figure 3.3", "Manipuri's Zipf curve is the steeper", _check_zipf_slopes, "a plot"),
    ],
    "Chapter 4: centrality and ridge": [
        TestedClaim(
            "Table 4.3",
            "A pair's degrees correlate more than its frequencies (ρ)",
            _bind_correlation("rank-correlation", measure="degree"),
            _label_gains(13, 8, 3, 2, 6),
        ),
        TestedClaim(
            "Table 4.3",
            "So do its eigenvector centralities (ρ)",
            _bind_correlation("rank-correlation", measure="eigenvector"),
            _label_gains(30, 2, 2, 1, 1),
        ),
        TestedClaim(
            "Table 4.4",
            "The 20 most central words match more often than the 20 most frequent",
            _compare_top_words,
            _label_gains(15, 25, 20, 15, 10),
        ),
        TestedClaim(
            "Table 4.6",
            "Procrustes, 300 seeds: selecting by centrality beats FA",
            *_compare_variants(
                _PROCRUSTES, "seeds-direct", _SELECTED, ["FA"], method="procrustes", seeds=300
            ),
        ),
        TestedClaim(
            "Table 4.6",
            "Procrustes, 300 seeds: ridge adds to selecting",
            *_compare_variants(
                _PROCRUSTES, "seeds-direct", _REGULARIZED, _SELECTED, method="procrustes", seeds=300
            ),
        ),
        TestedClaim(
            "Table 4.6",
            "Procrustes, 300 seeds: DCAR and ECAR beat FA",
            *_compare_variants(
                _PROCRUSTES, "seeds-direct", _REGULARIZED, ["FA"], method="procrustes", seeds=300
            ),
        ),
        TestedClaim(
            "Table 4.6",
            "Regression, 300 seeds: DCAR and ECAR beat FAO",
            *_compare_variants(
                _REGRESSION, "seeds-direct", _REGULARIZED, ["FAO"], method="regression", seeds=300
            ),
        ),
        TestedClaim(
            "Table 4.6",
            "Self-learning, 300 seeds: ECAR beats FA",
            _bind_paired("seeds-iterative", "variant", "ECAR", "FA", method="self-learning", seeds=300),
            _label_gains(2.15, 6.71, 4.29, 3.43, 4.00),
        ),
        TestedClaim(
            "Table 4.6",
            "Self-learning, 25 seeds: ECAR beats FA",
            _bind_paired("seeds-iterative", "variant", "ECAR", "FA", seeds=25),
            _label_gains(3.71, 12.86, 2.57, 2.86, 1.71),
        ),
        TestedClaim(
            "Table 4.6",
            "Iterative normalization with MUSE, 300 seeds: ECAR beats FA",
            _bind_paired("seeds-iterative", "variant", "ECAR", "FA", method="iternorm-muse"),
            _label_gains(3.49, 17.72, 7.57, 0.46, 14.43),
        ),
        TestedClaim(
            "§4.6.2",
            "Procrustes, 600 to 2,400 seeds: DCAR and ECAR beat FA",
            _bind_paired(
                "seeds-direct", "variant", _REGULARIZED, "FA", method="procrustes", seeds=_LARGE_SEED_COUNTS
            ),
            "79% to 93% of cells, over all methods",
        ),
        TestedClaim(
            "Table 4.7",
            "Procrustes: ECAR beats FA on mBERT's vectors",
            _bind_paired("seeds-mbert", "variant", "ECAR", "FA"),
            "+0.9",
        ),
        TestedClaim(
            "Table 4.8",
            "DCAR and ECAR retrieve sentences better than FA",
            *_compare_variants(_RETRIEVAL, "seed-retrieval", _REGULARIZED, ["FA"]),
        ),
        TestedClaim(
            "Table 4.9",
            "ECAR translates better than FA (chrF)",
            _bind_paired("seed-translation", "system", "ECAR", "FA"),
            "0.0 to +10.4 BLEU",
            "seed-translation",
        ),
        TestedClaim(
            "Table 4.10",
            "ECAR answers sums of words better than FA",
            _bind_paired("algebra", "variant", "ECAR", "FA", form="a - b + c"),
            "three examples",
        ),
        DescriptiveClaim(
            "Table 4.11", "Regression: ridge adds hardly any hubness", _check_hubness, "at most +0.16"
        ),
        DescriptiveClaim(
            "§4.6.7",
            "λ exceeds the seeds' smallest singular value",
            _check_penalty_exceeds_singular_value,
            "always",
        ),
        TestedClaim(
            "§4.6.7",
            "Regression, 300 seeds: λ beats λ − 20",
            _bind_paired("lambda", "delta", 0, -20, method="regression"),
            "a plot",
        ),
        TestedClaim(
            "§4.6.7",
            "Procrustes, 300 seeds: λ beats λ − 20",
            _bind_paired("lambda", "delta", 0, -20, method="procrustes"),
            "a plot",
        ),
        TestedClaim(
            "§4.6.7",
            "Regression, 300 seeds: λ + 20 beats λ",
            _bind_paired("lambda", "delta", 20, 0, method="regression"),
            "a plot",
        ),
        DescriptiveClaim(
            "Table 4.12", "DCAR and ECAR make the spaces more isomorphic", _check_isomorphism, "up to +0.014"
        ),
        TestedClaim(
            "§4.7",
            "Regression, 300 seeds: DCAR beats the mean of its five orthogonal ablations",
            _bind_paired("seed-ablations", "variant", "DCAR", _ABLATIONS, method="regression"),
            "best in 77% of cells",
        ),
        TestedClaim(
            "§4.8",
            "Regression, 300 seeds: DCAR beats FAFR",
            _bind_paired("seed-ablations", "variant", "DCAR", "FAFR", method="regression"),
            "a plot",
        ),
        TestedClaim(
            "§4.10",
            "Unsupervised VecMap is better without ridge",
            _bind_paired("unsupervised-ridge", "ridge", "none", "degree"),
            "no figure",
        ),
        TestedClaim(
            "§7.2",
            "Selecting by PageRank beats the other two centralities",
            _bind_paired("pagerank", "variant", "PCA", _SELECTED),
            "an open question",
        ),
    ],
    "Chapter 5: the same-root loss": [
        TestedClaim(
            "Table 5.2",
            "Fused with an encoder, MACE beats Li et al.",
            _bind_paired("mace-ablations", "system", _MACE, _LI),
            {"en-mni": 1.33, "en-fi": 0.38},
        ),
        TestedClaim(
            "Table 5.7",
            "Static part: MACE beats the VecMap that it starts from",
            _bind_paired("static-mace", "system", _EDIT_1, "VecMap", direction="forward"),
            {"en-mni": 3.83, "en-fi": 2.08},
        ),
        TestedClaim(
            "Table 5.2",
            "Static part: the same-root loss adds to the translation loss",
            _bind_paired("static-mace", "system", _EDIT_1, "Li et al.", direction="forward"),
            "only fused",
        ),
        TestedClaim(
            "§5.6.1",
            "Static part: an edit distance of 1 beats 3",
            _bind_paired("static-mace", "system", _EDIT_1, _EDIT_3, direction="forward"),
            {"en-mni": 0.14, "en-fi": 0.08},
        ),
        TestedClaim(
            "Table 5.2",
            "MACE beats 5-shot prompting (SmolLM2 for Llama)",
            _bind_paired("mace-prompting", "system", _MACE, "5-shot"),
            {"en-fi": 24.75},
        ),
        TestedClaim(
            "Table 5.3",
            "Once tuned, mBERT beats a T5 (flan-t5 for mT5)",
            _bind_paired("mace-encoders", "encoder", _MBERT, _T5, system="tuned"),
            {"en-fi": 17.0},
        ),
        TestedClaim(
            "Table 5.4",
            "MACE translates better than Li et al. (chrF)",
            _bind_paired("mace-translation", "system", _MACE, _LI),
            "up to +1.8",
            "mace-translation",
        ),
        TestedClaim(
            "Table 5.5",
            "MACE retrieves sentences better than Li et al.",
            _bind_paired("mace-retrieval", "system", _MACE, _LI),
            "up to +2.8",
        ),
        TestedClaim(
            "§5.9", "MACE brings a root's forms closer (cosine)", _measure_same_root_similarity, "a plot"
        ),
    ],
    "Chapter 6: language models": [
        TestedClaim(
            "Table 6.4",
            "Five shots: a close pair, en-it, scores above a distant one",
            partial(_compare_sets, "language-models", "en-it", "en-fi", shots=5),
            "for every model",
        ),
        TestedClaim(
            "Figure 6.1",
            "Five shots beat none, and beat untuned vectors",
            partial(
                compare_rows,
                "language-models",
                {"shots": 5},
                {"model": _GENERATOR, "shots": [0, None], "setting": ["prompted", "unsupervised"]},
            ),
            "in all cases",
        ),
        TestedClaim(
            "Figure 6.1",
            "Five shots beat supervised tuning",
            partial(
                compare_rows, "language-models", {"shots": 5}, {"model": _GENERATOR, "setting": "supervised"}
            ),
            "in 58 of 70 cases",
        ),
        TestedClaim(
            "Figure 6.2",
            "Scores level off: the first five shots gain more than the next five",
            _compare_shot_gains,
            "a plot",
        ),
    ],
}
