"""Typed settings and their validation."""

from collections.abc import Mapping
from typing import Annotated, Any

import msgspec

from wahei.utils.errors import WaheiError

Positive = Annotated[int, msgspec.Meta(ge=1)]
NonNegative = Annotated[int, msgspec.Meta(ge=0)]
Fraction = Annotated[float, msgspec.Meta(ge=0, le=1)]


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Base class of settings: immutable, and unknown keys are rejected."""


def parse_settings[SettingsType](
    settings_type: type[SettingsType], values: Mapping[str, Any], location: str = "settings"
) -> SettingsType:
    """Return `values` validated and converted to `settings_type`.

    Raises a `WaheiError` that starts with `location` and names the invalid parameter.
    """
    try:
        return msgspec.convert(values, settings_type, from_attributes=True)
    except msgspec.ValidationError as error:
        message = str(error).replace("Object contains unknown field", "unknown parameter")
        message = message.replace("Object missing required field", "missing parameter")
        raise WaheiError(f"{location}: {message.replace('`$.', '`')}") from error
