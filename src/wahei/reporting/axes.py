"""Plot axes with round tick values."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

_MAX_INTERVALS = 5


@dataclass(frozen=True)
class Axis:
    """A linear or logarithmic scale from data values to SVG coordinates."""

    ticks: list[float]
    start: float  # the SVG coordinate of the first tick
    end: float
    is_log: bool = False

    @classmethod
    def from_values(cls, values: Iterable[float], start: float, end: float, is_log: bool = False) -> Axis:
        """Return an axis that covers `values`, from the coordinate `start` to `end`.

        It is logarithmic if `is_log` is set, and otherwise starts at 0.
        """
        numbers = list(values)
        if is_log:
            first, last = math.floor(math.log10(min(numbers))), math.ceil(math.log10(max(numbers)))
            return cls([10.0**power for power in range(first, max(last, first + 1) + 1)], start, end, is_log)
        max_value = max([*numbers, 1])
        magnitude = 10.0 ** math.floor(math.log10(max_value / _MAX_INTERVALS))
        step = next(
            magnitude * factor for factor in (1, 2, 5, 10) if magnitude * factor * _MAX_INTERVALS >= max_value
        )
        return cls([step * count for count in range(math.ceil(max_value / step) + 1)], start, end)

    def get_position(self, value: float) -> float:
        """Return the SVG coordinate of `value`."""
        first, last, scaled_value = (
            math.log10(number) if self.is_log else number for number in (self.ticks[0], self.ticks[-1], value)
        )
        return round(self.start + (self.end - self.start) * (scaled_value - first) / (last - first), 1)


def format_tick(value: float) -> str:
    """Return `value` as a tick label, with an SI suffix from 1000 on."""
    for magnitude, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if value >= magnitude:
            return f"{value / magnitude:g}{suffix}"
    return f"{value:g}"
