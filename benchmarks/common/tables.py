"""Markdown tables."""


def format_row(*cells: object) -> str:
    """Return `cells` as a table row, with floats rounded to one decimal."""
    return "| " + " | ".join(f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in cells) + " |"


def print_row(*cells: object) -> None:
    """Print `cells` as a table row, unbuffered."""
    print(format_row(*cells), flush=True)


def print_header(*names: str) -> None:
    """Print the column `names` and the separator row."""
    print_row(*names)
    print_row(*["---"] * len(names))
