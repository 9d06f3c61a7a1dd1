"""Time and memory to reject a small file far beyond each input limit, under resource limits."""

import argparse
import gzip
import io
import resource
import struct
import subprocess
import sys
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.common.tables import print_header, print_row

MAX_MEMORY_BYTES, MAX_CPU_SECONDS = 1_500_000_000, 30
READ_SCRIPT = """
import re, sys, time
from wahei import WaheiError
from wahei.corpus.readers.dispatch import read_text_lines
from wahei.dictionary.formats.dispatch import read_dictionary
from wahei.vectors.formats.dispatch import read_vectors
read = {"text": lambda path: all(read_text_lines(path)), "dictionary": read_dictionary}
read["vectors"] = read_vectors
try:
    read[sys.argv[1]](sys.argv[2])
except WaheiError as error:
    peak = re.search("VmHWM:(.*)kB", open("/proc/self/status").read())[1]  # rusage counts the parent's too
    print(time.process_time(), int(peak) // 1024, error)
"""


def build_oversized_gzip(prefix: bytes, chunk: bytes) -> bytes:
    """Return gzip data that decompresses to `prefix` followed by 10 GB of `chunk`."""
    return gzip.compress(prefix) + gzip.compress(chunk * (10**7 // len(chunk))) * 1000


def build_oversized_workbook() -> bytes:
    """Return an XLSX file whose shared strings decompress to 600 MB."""
    with (
        zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/sharedStrings.xml", "w") as part,
    ):
        for _ in range(60):
            part.write(b" " * 10**7)
    return buffer.getvalue()


def build_cases() -> dict[str, tuple[str, str, bytes]]:
    """Return the reader, file name and content of each case, by description."""
    entities = "".join(f'<!ENTITY e{index + 1} "{f"&e{index};" * 10}">' for index in range(10))
    alternatives = ",".join(f"w{index}x" for index in range(10**5))
    fasttext = struct.pack("<14id3i2q", 793712314, 12, 300, *[1] * 11, 0, 1, 1, 0, 1, -1)
    return {
        "A 10 GB line": ("text", "a.gz", build_oversized_gzip(b"", b"word ")),
        "A 10 GB web page": ("text", "a.html.gz", build_oversized_gzip(b"", b"<p>a word or two</p>\n")),
        "A 10 GB catalog": ("text", "a.mo.gz", build_oversized_gzip(b"", b"a")),
        "A dictionary of 10 GB of rows": ("dictionary", "a.gz", build_oversized_gzip(b"", b"a\tb\n")),
        "A row of 10^10 pairs": ("dictionary", "a.tsv", f"{alternatives}\t{alternatives}\n".encode()),
        "A 10 GB workbook": ("dictionary", "a.xlsx.gz", build_oversized_gzip(b"", b"a")),
        "A workbook that unpacks to 600 MB": ("dictionary", "a.xlsx", build_oversized_workbook()),
        "A 10 GB XML element": ("text", "a.tmx.gz", build_oversized_gzip(b"<tmx><tu>", b"<a/>")),
        "A 10 GB XML comment": ("dictionary", "a.lift.gz", build_oversized_gzip(b"<!--", b"a")),
        "10 GB of nested elements": ("text", "a.tmx.gz", build_oversized_gzip(b"<tu>", b"<a>")),
        "Entities of 10^10 letters": ("text", "a.tmx", f'<!DOCTYPE x [<!ENTITY e0 "a">{entities}]>'.encode()),
        "A billion dimensions": ("vectors", "a.bin", b"1000000 1000000000\nword "),
        "A 10 GB word": ("vectors", "a.bin.gz", build_oversized_gzip(fasttext, b"a")),
        "A row of 40M numbers": ("vectors", "a.vec.gz", gzip.compress(b"1 2\na" + b" 10" * 40_000_000, 1)),
    }


def set_resource_limits() -> None:
    """Limit the memory and the CPU time of the current process."""
    resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (MAX_CPU_SECONDS, MAX_CPU_SECONDS))


def main() -> None:
    """Print each rejection's cost and message. Exit if an input is not rejected."""
    argparse.ArgumentParser(description=__doc__).parse_args()
    print_header("Input", "CPU s", "MB", "Message")
    with TemporaryDirectory() as directory:
        for name, (reader, file_name, content) in build_cases().items():
            Path(directory, file_name).write_bytes(content)
            command = [sys.executable, "-c", READ_SCRIPT, reader, file_name]
            process = subprocess.run(
                command, cwd=directory, preexec_fn=set_resource_limits, capture_output=True, text=True
            )
            if not process.stdout:
                sys.exit(f"{name} was not rejected (status {process.returncode}): {process.stderr[-500:]}")
            seconds, megabytes, message = process.stdout.strip().split(" ", 2)
            print_row(name, float(seconds), megabytes, message)


if __name__ == "__main__":
    main()
