"""The names of the decoding methods. This module imports no NumPy, for the command's help."""

from typing import Literal, get_args

Method = Literal[
    "classifier",
    "forward",
    "reverse",
    "intersection",
    "union",
    "grow-diag",
    "grow-diag-final",
    "grow-diag-final-and",
]
METHODS: tuple[Method, ...] = get_args(Method)

OutputFormat = Literal["pharaoh", "json"]
OUTPUT_FORMATS: tuple[OutputFormat, ...] = get_args(OutputFormat)
