"""Code shared by the stages: the parsed params.yaml, the output paths and the entry point."""

import gc
import json
import signal
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
from ruamel.yaml import YAML

from wahei.utils.errors import WaheiError, convert_memory_errors
from wahei.utils.logging import configure_logging
from wahei.utils.settings import NonNegative, Settings, parse_settings
from wahei.utils.shutdown import skip_collection_at_exit

SIDES = ("source", "target")

INPUTS = Path("inputs")
FETCHED = Path("data/fetched")
CORPUS = Path("data/corpus")
TEXT = Path("data/text")
PAIRING = TEXT / "pairing.json"
SENTENCES = Path("data/sentences")
CATALOG_WORDS = SENTENCES / "catalog-words.tsv"
DICTIONARY = Path("data/dictionary")
CENTRALITY = Path("data/centrality")
SEEDS = Path("data/seeds")
VECTORS = Path("models/vectors")
MAPS = Path("models/maps")
ENCODERS = Path("models/encoders")
TRANSLATORS = Path("models/mt")
SIGNATURES = Path("models/signatures")
TRANSLATIONS = Path("data/translations")
CHECKPOINTS = Path("models/checkpoints")  # not a stage output, so DVC keeps it after an interruption
METRICS = Path("metrics")
CRAWLED = Path("crawled")  # relative to a pair's input directory

_GC_THRESHOLD = 200_000  # allocations between collections

Entries = dict[str, dict[str, Any]]


class Params(Settings, frozen=True):
    """The top level of params.yaml. Each stage validates its own group, to limit its imports."""

    pair: str
    lambda_delta: float
    random_seed: NonNegative
    device: str
    hold_out: dict[str, Any]
    split: dict[str, Any]
    vectors: Entries
    maps: Entries
    regularised_maps: Entries
    encoders: Entries
    embert: dict[str, Any]
    encoder_vectors: Entries
    tuned_maps: Entries
    fused_maps: Entries
    llm: dict[str, Any]
    mt: dict[str, Any]
    crawls: Entries
    pairs: Entries


@cache
def get_params() -> Params:
    """Return the contents of params.yaml in the working directory."""
    # DVC's own parser: PyYAML would read the language code `no` as false.
    return parse_settings(Params, YAML(typ="safe").load(Path("params.yaml")), "params.yaml")


def parse_entry[Entry](settings_type: type[Entry], group: str, name: str, **defaults: Any) -> Entry:
    """Return entry `name` of `group` as a `settings_type`. Its own values override `defaults`."""
    entries = getattr(get_params(), group)
    if name not in entries:
        raise WaheiError(f"params.yaml: `{group}` has no entry {name!r}, only {', '.join(entries)}")
    return parse_settings(settings_type, defaults | entries[name], f"params.yaml, {group}.{name}")


def parse_encoder_entry[Entry](settings_type: type[Entry], name: str) -> Entry:
    """Return entry `name` of `encoders` as a `settings_type`, with `embert` resolved to its directory."""
    settings: Any = parse_entry(settings_type, "encoders", name, device=get_params().device)
    if settings.model != "embert":
        return settings
    # `layers` is an upper bound here, so that overriding `model` alone selects EMBERT.
    layers = settings.layers and min(settings.layers, get_params().embert.get("layers", settings.layers))
    return msgspec.structs.replace(settings, model=str(ENCODERS / name), layers=layers)


def read_paired_line_count() -> int:
    """Return the number of leading lines of the two cleaned texts that are sentence pairs."""
    return json.loads(PAIRING.read_bytes())["paired_lines"]


def run_stage(stage: Callable[..., None]) -> None:
    """Call `stage` with the command-line arguments. If it raises a `WaheiError`, exit with its message."""
    configure_logging()
    # Python's handler would wait for the training threads. Outputs are written atomically, so this is safe.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Importing PyTorch creates millions of long-lived objects, which frequent collections would rescan.
    gc.set_threshold(_GC_THRESHOLD)
    skip_collection_at_exit()
    try:
        with convert_memory_errors():
            stage(*sys.argv[1:])
    except WaheiError as error:
        sys.exit(f"Error: {error}")
