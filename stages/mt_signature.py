"""Record the dimensions and languages of one map, which are all that its translation control depends on."""

import msgspec

from wahei.io.atomic import write_json
from wahei.models.serialization.manifest import load_space
from wahei.mt.job_creation import get_space_signature

from .common import MAPS, SIGNATURES, run_stage


def write_signature(name: str) -> None:
    """Write the signature of map `name`. While it is unchanged, DVC does not retrain the control."""
    write_json(SIGNATURES / f"{name}.json", msgspec.to_builtins(get_space_signature(load_space(MAPS / name))))


if __name__ == "__main__":
    run_stage(write_signature)
