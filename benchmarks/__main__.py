"""The entry point: `python -m benchmarks [SUBJECT [NAME [ARGUMENT...]]]`."""

import runpy
import sys

from benchmarks.registry import find_benchmarks, format_listing


def main(arguments: list[str]) -> None:
    """Run the benchmark that `arguments` name, or list the benchmarks of one subject or of all."""
    benchmarks = find_benchmarks()
    match arguments:
        case [] | ["-h" | "--help"]:
            print(format_listing(benchmarks))
        case [subject] | [subject, "-h" | "--help"] if subject in benchmarks:
            print(format_listing({subject: benchmarks[subject]}))
        case [subject, name, *options] if name in benchmarks.get(subject, {}):
            sys.argv[1:] = options
            module_name = f"benchmarks.{subject}.{name.replace('-', '_')}"
            runpy.run_module(module_name, run_name="__main__", alter_sys=True)
        case _:
            sys.exit(f"unknown benchmark {' '.join(arguments[:2])!r}\n\n{format_listing(benchmarks)}")


if __name__ == "__main__":
    main(sys.argv[1:])
