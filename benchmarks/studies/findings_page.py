"""Write the tables of docs/findings.md from the runs stored in findings/."""

import argparse
import re
from collections import Counter
from functools import partial
from itertools import chain, product
from pathlib import Path

import numpy as np

from benchmarks.studies.claims import CLAIMS, DescriptiveClaim, TestedClaim
from benchmarks.studies.effects import (
    FAILS,
    HOLDS,
    MIN_INFORMATIVE_SCORE,
    NEAR_ZERO,
    UNKNOWN,
    decide_verdict,
    load_results,
    select_rows,
)
from wahei.evaluation.significance import adjust_p_values_holm

PAGE_PATH = Path(__file__).parents[2] / "docs/findings.md"
_GENERATED_SECTION = re.compile(
    r"(<!-- (\w+): written by findings_page.py -->\n).*?(<!-- end -->)", re.DOTALL
)


def format_table(*rows: list[object]) -> str:
    """Return `rows` as a Markdown table, with the first as its header."""
    lines = [rows[0], ["---"] * len(rows[0]), *rows[1:]]
    return "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)


def format_claims() -> str:
    """Return the summary of the verdicts, and a table of claims for each chapter."""
    effects = {
        claim.text: claim.measure() for claim in chain(*CLAIMS.values()) if isinstance(claim, TestedClaim)
    }
    adjusted_p_values = dict(
        zip(effects, adjust_p_values_holm([effect.p for effect in effects.values()]), strict=True)
    )

    def format_cells(claim) -> list[str]:
        if isinstance(claim, DescriptiveClaim):
            measured, outcome = claim.measure()
            return [claim.published, "", measured, "no test", outcome]
        effect, published = effects[claim.text], None
        if isinstance(claim.published, dict):
            published = np.mean([gain for name, gain in claim.published.items() if name in effect.sets])
        published_text = claim.published if published is None else f"{published:+.1f}"
        p = adjusted_p_values[claim.text]
        low, high = effect.compute_interval(len(effects))
        return [
            published_text,
            ", ".join(f"{name.removeprefix('en-')} {gain:+.1f}" for name, gain in effect.sets.items()),
            f"{effect.gain:+.1f} [{low:.1f}, {high:.1f}] from {effect.baseline:.1f}",
            "<0.01" if p < 0.01 else f"{p:.2f}",
            NEAR_ZERO if _is_bleu_near_zero(claim) else decide_verdict(effect, p, len(effects), published),
        ]

    rows = {
        title: [[claim.source, claim.text, *format_cells(claim)] for claim in section]
        for title, section in CLAIMS.items()
    }
    counts = Counter(row[-1] for section in rows.values() for row in section)
    summary = (
        f"Of {counts.total()} claims, {counts[HOLDS]} hold and {counts[FAILS]} don't. "
        f"For {counts[UNKNOWN]} we can't tell, and for {counts[NEAR_ZERO]} both systems score near zero. "
        f"The correction is for {len(effects)} tests.\n"
    )
    names = ["Thesis", "Claim", "Published", "Ours by set", "Ours", "p", "Verdict"]
    return summary + "".join(
        f"\n### {title}\n\n{format_table(names, *section)}" for title, section in rows.items()
    )


def format_data_sizes() -> str:
    """Return the table of each set's token, word and pair counts."""
    rows = []
    for name, result in load_results("seeds-direct").items():
        metadata, (cell,) = (
            result["about"],
            select_rows("seeds-direct", method="procrustes", seeds=300, variant="FA")[name],
        )
        tokens = " / ".join(f"{count / 1e6:.1f}M" for count in metadata["tokens"])
        words = " / ".join(f"{count:,}" for count in metadata["words"])
        rows.append([name, tokens, words, f"{metadata['pairs']['train']:,}", cell["items"]])
    return format_table(["Set", "Tokens", "Words with a CBOW vector", "Training pairs", "Test pairs"], *rows)


def format_variants() -> str:
    """Return the replication of table 4.6: P@5 of each variant, as a mean over the sets."""
    names, rows = ["FA", "FAO", "DCA", "DCAR", "ECA", "ECAR"], []
    for run, method, seeds in [
        *(
            ("seeds-direct", method, seeds)
            for method in ("regression", "procrustes")
            for seeds in (300, 1200)
        ),
        ("seeds-iterative", "self-learning", 25),
        ("seeds-iterative", "self-learning", 300),
        ("seeds-iterative", "iternorm-muse", 300),
    ]:
        scores = (_format_mean_score(run, method=method, seeds=seeds, variant=name) for name in names)
        rows.append([method, seeds, *scores])
    return format_table(["Method", "Seeds", *names], *rows)


def format_penalty_shifts() -> str:
    """Return the table of P@5 as the ridge penalty λ is shifted."""
    deltas, rows = [-20, 0, 20], []
    for method, variant in product(("regression", "procrustes"), ("DCAR", "ECAR")):
        values = {"method": method, "variant": variant}
        penalty = np.mean([row["lambda"] for (row,) in select_rows("lambda", delta=0, **values).values()])
        scores = (_format_mean_score("lambda", delta=delta, **values) for delta in deltas)
        rows.append([method, variant, f"{penalty:.1f}", *scores])
    return format_table(["Method", "Variant", "λ", "λ − 20", "P@5 at λ", "λ + 20"], *rows)


def format_systems(run: str, *columns: str) -> str:
    """Return the table of P@5 in `run`, with a row for each value of `columns` and a column for each set."""
    scores: dict[str, dict[str, list[str]]] = {}
    for name, rows in select_rows(run).items():
        for row in rows:
            label = ", ".join(str(row[column]).rpartition("/")[2] for column in columns if column in row)
            scores.setdefault(label, {}).setdefault(name, []).append(f"{row['p_at_5']:.1f}")
    names = list(load_results(run))
    lines = (
        [label, *(" / ".join(by_set.get(name, ())) for name in names)] for label, by_set in scores.items()
    )
    return format_table([", ".join(columns).capitalize(), *names], *lines)


def format_translation() -> str:
    """Return the table of BLEU and chrF of both translation studies."""
    lines = (
        [run, name, row["system"], f"{row['bleu']:.1f}", f"{row['chrf']:.1f}"]
        for run in ("seed-translation", "mace-translation")
        for name, rows in select_rows(run).items()
        for row in rows
    )
    return format_table(["Study", "Set", "Embeddings", "BLEU", "chrF"], *lines)


def _is_bleu_near_zero(claim: TestedClaim) -> bool:
    return bool(claim.translation_run) and all(
        row["bleu"] < MIN_INFORMATIVE_SCORE for row in chain(*select_rows(claim.translation_run).values())
    )


def _format_mean_score(run: str, **values: object) -> str:
    scores = [row["p_at_5"] for (row,) in select_rows(run, **values).values()]
    return f"{np.mean(scores):.1f}" if scores else ""


def render_page() -> str:
    """Return the text of the page with its generated sections replaced."""
    formatters = {
        "claims": format_claims,
        "data": format_data_sizes,
        "variants": format_variants,
        "shifts": format_penalty_shifts,
        "methods": partial(format_systems, "methods", "method"),
        "fusion": partial(format_systems, "mace-ablations", "system"),
        "models": partial(format_systems, "language-models", "model", "setting", "shots"),
        "translation": format_translation,
    }
    return _GENERATED_SECTION.sub(
        lambda match: f"{match[1]}\n{formatters[match[2]]()}\n{match[3]}", PAGE_PATH.read_text("utf-8")
    )


def main() -> None:
    """Rewrite the page."""
    argparse.ArgumentParser(description=__doc__).parse_args()
    PAGE_PATH.write_text(render_page(), encoding="utf-8")


if __name__ == "__main__":
    main()
