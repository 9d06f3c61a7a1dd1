"""BLEU and chrF from sacreBLEU, with signatures and paired bootstrap tests."""

from collections.abc import Mapping, Sequence
from typing import Any

from wahei.text.folding import fold_spelling
from wahei.text.normalization import normalize_text
from wahei.text.settings import TextSettings
from wahei.utils.errors import WaheiError, import_extra

_UNSPACED_LANGUAGES = {"ja", "km", "lo", "my", "th", "zh"}


def score_translations(
    systems: Mapping[str, Sequence[str]], references: Sequence[str], language: TextSettings
) -> dict[str, Any]:
    """Return the scores of `systems` against `references`, with p-values relative to the first system.

    Outputs and references are normalized with the settings of `language`, which lowercase by default.
    Punctuation and rare words are kept. The scores under `raw` are computed without normalization.
    """
    if not references:
        raise WaheiError("`references` is empty: there are no sentences to score")
    for name, lines in systems.items():
        if len(lines) != len(references):
            raise WaheiError(f"{name} has {len(lines)} translations for {len(references)} references")

    def normalize_lines(lines: Sequence[str]) -> list[str]:
        return [fold_spelling(normalize_text(line, language), language) for line in lines]

    sacrebleu = import_extra("sacrebleu", "neural")
    # The default tokenizer, 13a, does not split off non-ASCII punctuation such as the danda.
    tokenizer_name = "char" if language.rules in _UNSPACED_LANGUAGES else "intl"
    metrics = {"bleu": sacrebleu.BLEU(tokenize=tokenizer_name, force=True), "chrf": sacrebleu.CHRF()}
    paired_test = import_extra("sacrebleu.significance", "neural").PairedTest(
        [(name, normalize_lines(lines)) for name, lines in systems.items()],
        metrics,
        [normalize_lines(references)],
        "bs",
    )
    signatures, results = paired_test()

    scores: dict[str, dict[str, Any]] = {name: {} for name in systems}
    for metric, metric_title in zip(metrics, signatures, strict=True):
        baseline = results[metric_title][0]
        for (name, lines), result in zip(systems.items(), results[metric_title], strict=True):
            raw = metrics[metric].corpus_score(lines, [references]).score
            entry = {"score": result.score, "margin": result.ci, "raw": raw}
            scores[name][metric] = {key: round(float(value), 2) for key, value in entry.items()}
            if result is not baseline:
                # sacreBLEU reports the minimum p-value for two identical systems.
                scores[name][metric]["p"] = (
                    1.0 if result.score == baseline.score else round(result.p_value, 3)
                )
    return {
        "test_sentences": len(references),
        "normalising": "NFC, invisible characters dropped" + ("" if language.keep_case else ", lower case"),
        "signatures": {
            metric: str(signatures[metric_title])
            for metric, metric_title in zip(metrics, signatures, strict=True)
        },
        "scores": scores,
    }
