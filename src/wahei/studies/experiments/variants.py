"""Chapter 4's variants of seed selection and regularization, by name."""

from typing import Any

from wahei.studies.context import StudyContext
from wahei.studies.execution.task import Task
from wahei.utils.errors import WaheiError

_CENTRALITIES = {"D": "degree", "E": "eigenvector", "P": "pagerank"}


def _build_variants() -> dict[str, dict[str, Any]]:
    # F is frequency and C centrality; A means aligned, R regularized, O orthogonalized and W weighted.
    variants: dict[str, dict[str, Any]] = {"FA": {}, "FAO": {"polar": True}, "FAFR": {"ridge": "frequency"}}
    for letter, measure in _CENTRALITIES.items():
        variants |= {
            f"FA{letter}CR": {"ridge": measure},
            f"{letter}CA": {"select": measure},
            f"{letter}CAO": {"select": measure, "polar": True},
            f"{letter}CAR": {"select": measure, "ridge": measure},
            f"{letter}CAFR": {"select": measure, "ridge": "frequency"},
            f"{letter}CAW": {"select": measure, "weights": measure},
        }
    return variants


VARIANTS = _build_variants()


def create_variant_task(
    context: StudyContext, name: str, method: str, seeds: int | None, **overrides: Any
) -> Task:
    """Return the task that fits `method` as variant `name`, on `seeds` pairs of `context`.

    `overrides` are passed to `StudyContext.create_mapping_task`.
    """
    if name not in VARIANTS:
        raise WaheiError(f"unknown variant {name!r}. The variants are {', '.join(VARIANTS)}.")
    return context.create_mapping_task(method, seeds=seeds, **VARIANTS[name], **overrides)
