"""Download the pair's remote files, or copy them from a mirror."""

import os
from pathlib import Path

from wahei.datasets.config import LanguagePairConfig
from wahei.datasets.fetch import fetch_pair
from wahei.datasets.mirror import Mirror

from .common import FETCHED, get_params, parse_entry, run_stage


def fetch_files() -> None:
    """Fetch the selected pair's remote files, from the directory `WAHEI_MIRROR` if it is set."""
    # Not in params.yaml, because the mirror's location does not affect the results.
    mirror = os.environ.get("WAHEI_MIRROR")
    fetch_pair(
        parse_entry(LanguagePairConfig, "pairs", get_params().pair),
        FETCHED,
        Mirror(Path(mirror)) if mirror else None,
    )


if __name__ == "__main__":
    run_stage(fetch_files)
