"""Fuse a static map with a tuned encoder."""

from wahei.dictionary.formats.dispatch import read_dictionary
from wahei.lm.encoders.fused_space import FuseSettings, fuse_spaces
from wahei.models.serialization.manifest import load_space, save_model

from .common import DICTIONARY, MAPS, get_params, parse_entry, run_stage


class FuseEntry(FuseSettings, frozen=True, kw_only=True):
    """An entry of `fused_maps` in params.yaml."""

    static: str
    tuned: str


def fuse_models(name: str) -> None:
    """Save the fused model of entry `name` of `fused_maps`."""
    settings = parse_entry(FuseEntry, "fused_maps", name, device=get_params().device)
    static, tuned = load_space(MAPS / settings.static), load_space(MAPS / settings.tuned)
    save_model(fuse_spaces(static, tuned, read_dictionary(DICTIONARY / "dev.tsv"), settings), MAPS / name)


if __name__ == "__main__":
    run_stage(fuse_models)
