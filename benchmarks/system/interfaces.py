"""Time and peak memory of the main commands, and of their Python calls after imports."""

import sys
from pathlib import Path

from benchmarks.common.processes import run_command, run_wahei
from benchmarks.common.sets import create_parser, get_languages, read_set_pairs
from benchmarks.common.tables import print_header, print_row

_TIMED_CALL_SCRIPT = """
import time, wahei
call = wahei.{}
start = time.perf_counter()
call(*{!r}, **{!r})
print(time.perf_counter() - start)
"""


def list_calls(
    set_directory: Path, work_directory: Path
) -> list[tuple[str, list[object], dict[str, object]]]:
    """Return each call's name, arguments and options for `set_directory`.

    Later calls read what earlier calls wrote to `work_directory`.
    """
    source, target = get_languages(set_directory)
    texts = [set_directory / "source.txt.xz", set_directory / "target.txt.xz"]
    seed_options = {"dictionary": set_directory / "train.tsv", "source_lang": source, "target_lang": target}
    model, vectors = (
        work_directory / "induced",
        [work_directory / "source.vec", work_directory / "target.vec"],
    )
    return [
        ("induce", texts, seed_options | {"parallel": True, "output": model}),
        ("translate", [model, read_set_pairs(set_directory, "dev")[0][0]], {}),
        ("evaluate", [model, set_directory / "dev.tsv"], {}),
        ("export", [model], {"lexicon": work_directory / "lexicon.tsv"}),
        ("export", [model], {"vectors": work_directory / "exported"}),
        ("report", [model], {"output": work_directory / "report.html"}),
        ("embed", texts[:1], {"lang": source, "output": vectors[0]}),
        ("embed", texts[1:], {"lang": target, "output": vectors[1]}),
        ("align", vectors, seed_options | {"output": work_directory / "aligned"}),
    ]


def main() -> None:
    """Print one row for each set and command."""
    parser = create_parser(__doc__)
    parser.add_argument("--python", action="store_true", help="time the Python calls too")
    arguments = parser.parse_args()
    print_header("Set", "Command", "Seconds", "MB", *["Python call"] * arguments.python)
    for set_directory in arguments.sets:
        for name, positionals, options in list_calls(set_directory, arguments.work / set_directory.name):
            keywords = {key: value if value is True else str(value) for key, value in options.items()}
            flags = (
                f"--{key.replace('_', '-')}" + f"={value}" * (value is not True)
                for key, value in keywords.items()
            )
            run = run_wahei(name, *positionals, *flags)
            cells = [run.seconds, round(run.megabytes)]
            if arguments.python:
                code = _TIMED_CALL_SCRIPT.format(name, list(map(str, positionals)), keywords)
                cells.append(f"{float(run_command(sys.executable, '-c', code).output):.2f}")
            print_row(set_directory.name, name, *cells)


if __name__ == "__main__":
    main()
