"""studies/params.yaml: each study's settings, merged from its defaults, its entry and the selected size."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import msgspec

from wahei.mt.settings import MtParams
from wahei.studies.data_selection import DataSettings
from wahei.studies.execution.runner import ClusterSettings
from wahei.studies.registry import STUDIES, get_settings_type
from wahei.utils.errors import WaheiError
from wahei.utils.settings import Settings, parse_settings

type Values = dict[str, Any]

_LOCATION = "studies/params.yaml"


class StudyConfiguration(NamedTuple):
    """The resolved parameters of one study."""

    vectors: str  # an entry of `vectors` in params.yaml
    data: DataSettings | None
    settings: Settings


class StudyParams(Settings, frozen=True):
    """The top level of studies/params.yaml."""

    cluster: ClusterSettings
    studies: dict[str, Values]
    errors: Values
    defaults: dict[str, Values] = msgspec.field(default_factory=dict)  # by group, such as a chapter
    size: str = "thesis"
    sizes: dict[str, dict[str, Values]] = msgspec.field(default_factory=lambda: {"thesis": {}})

    def __post_init__(self) -> None:
        if self.size not in self.sizes:
            raise WaheiError(f"{_LOCATION}: `size` must be one of {', '.join(self.sizes)}, got {self.size!r}")
        size = self.sizes[self.size]
        if unknown_names := size.keys() - self.defaults.keys() - STUDIES.keys():
            raise WaheiError(
                f"{_LOCATION}: `sizes.{self.size}.{min(unknown_names)}` is neither a study nor in `defaults`"
            )
        known_keys = set().union(*map(_get_parameter_names, STUDIES))
        for group, values in self.defaults.items():
            if unknown_keys := (values | size.get(group, {})).keys() - known_keys:
                raise WaheiError(f"{_LOCATION}, {group}: unknown parameter `{min(unknown_keys)}`")

    def resolve_study(self, name: str, mt: MtParams, overrides: Values | None = None) -> StudyConfiguration:
        """Return the configuration of study `name`, with `overrides` applied last.

        A translation study takes its backend and its named sizes from `mt`.
        """
        parameter_names, location = _get_parameter_names(name), f"{_LOCATION}, {name}"
        entry = dict(self.errors if name == "errors" else self.studies.get(name, {}))
        if "vectors" not in entry:
            raise WaheiError(f"{_LOCATION} needs an entry {name!r}, with `vectors`")
        group, size = entry.pop("defaults", None), self.sizes[self.size]
        if group is not None and group not in self.defaults:
            raise WaheiError(
                f"{location}: `defaults` must be one of {', '.join(self.defaults)}, got {group!r}"
            )

        def select_applicable(values: Values) -> Values:
            return {key: value for key, value in values.items() if key in parameter_names}

        values = merge_values(select_applicable(self.defaults.get(group, {})), entry)
        disabled_keys = {key for key, value in values.items() if value is None}
        for changes in (select_applicable(size.get(group, {})), size.get(name, {})):
            values = merge_values(values, {key: changes[key] for key in changes.keys() - disabled_keys})
        values = merge_values(values, overrides or {})
        if "mt" in parameter_names:
            values["mt"] = _resolve_mt(values.get("mt") or {}, mt)
        vectors, data = values.pop("vectors"), values.pop("data", None)
        return StudyConfiguration(
            vectors,
            None if data is None else parse_settings(DataSettings, data, f"{location}.data"),
            parse_settings(get_settings_type(name), values, location),
        )


def merge_values(values: Mapping[str, Any], changes: Mapping[str, Any]) -> Values:
    """Return `values` updated with `changes`. Non-empty mappings are merged; other values are replaced."""
    return dict(values) | {
        key: merge_values(values[key], value)
        if value and isinstance(value, dict) and isinstance(values.get(key), dict)
        else value
        for key, value in changes.items()
    }


def _get_parameter_names(study: str) -> set[str]:
    return {"data", *get_settings_type(study).__struct_fields__}


def _resolve_mt(values: Values, mt: MtParams) -> Values:
    """Return `values` with the backend of `mt` by default, and with a size's name replaced by its entry."""
    size = values.get("size") or mt.size
    if isinstance(size, str):
        size = msgspec.to_builtins(msgspec.structs.replace(mt, size=size).to_settings(0, "cpu").size)
    return {"backend": mt.backend} | values | {"size": size}
