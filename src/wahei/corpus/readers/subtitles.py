"""Subtitles in SubRip, WebVTT or SubStation Alpha, paired by their overlap in time."""

import re
import warnings
from bisect import bisect
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from wahei.corpus.readers.inline_markup import remove_markup
from wahei.corpus.readers.subtitle_timing import synchronize_times
from wahei.io.text_files import FilePath, read_all_lines
from wahei.utils.errors import WaheiError

SUBTITLE_SUFFIXES = {".srt", ".vtt", ".ass", ".ssa"}

_TIMING_LINE = re.compile(r"\s*[\d:.,]+\s*-->")
_NEIGHBOR_COUNT = 8  # cues compared on each side of a start time
_MIN_OVERLAP_FRACTION = 0.3  # of the shorter cue
# A shorter overlap with a second cue is timing jitter, and a longer cue is a caption or a watermark.
_MIN_SECOND_OVERLAP_MS = 700
_MAX_SPEECH_DURATION_MS = 20_000


class Cue(NamedTuple):
    """One subtitle: its start and end time and its text."""

    start_ms: float
    end_ms: float
    text: str

    @property
    def duration_ms(self) -> float:
        """The display time in milliseconds."""
        return self.end_ms - self.start_ms


def read_cues(path: FilePath, encoding: str) -> list[Cue]:
    """Return the non-empty cues of `path`, sorted by start time and without styling.

    The file is decoded with `encoding`.
    """
    import pysubs2

    lines = read_all_lines(path, encoding)
    try:
        with warnings.catch_warnings(action="ignore"):
            subtitle_format = pysubs2.formats.autodetect_format("\n".join(lines)[:10_000])
            if subtitle_format in {"srt", "vtt"}:
                lines = list(_select_cue_lines(lines, is_webvtt=subtitle_format == "vtt"))
            events = pysubs2.SSAFile.from_string("\n".join(lines), subtitle_format, keep_html_tags=True)
            cues = [
                Cue(event.start, max(event.end, event.start + 1), " ".join(text.split()))
                for event in events
                if event.is_text and (text := remove_markup(event.plaintext)).strip()
            ]
    except (pysubs2.Pysubs2Error, ValueError, LookupError, TypeError) as error:
        raise WaheiError(f"cannot read {path} as subtitles: {error}") from error
    # SubStation Alpha repeats a cue for each layer of its outline.
    return sorted(dict.fromkeys(cues), key=lambda cue: cue.start_ms)


def pair_cues(source_path: FilePath, target_path: FilePath, encoding: str) -> Iterator[tuple[str, str]]:
    """Yield the text of each group of overlapping cues of `source_path` and `target_path`.

    A cue without overlap has an empty translation. Both files are decoded with `encoding`.
    """
    from scipy.cluster.hierarchy import DisjointSet

    cues = [read_cues(source_path, encoding), read_cues(target_path, encoding)]
    # The longer side may have cues without any counterpart, which would match at false offsets.
    shorter_side = int(len(cues[1]) < len(cues[0]))
    cues[shorter_side] = _synchronize_cues(cues[shorter_side], cues[1 - shorter_side])
    groups = DisjointSet((side, index) for side in (0, 1) for index in range(len(cues[side])))
    for side in (0, 1):
        for index, linked_index in _link_cues(cues[side], cues[1 - side]):
            groups.merge((side, index), (1 - side, linked_index))
    if groups.n_subsets == len(groups):
        raise WaheiError(f"cannot pair {source_path} with {target_path}: none of their cues overlap in time")
    for group in sorted(
        map(sorted, groups.subsets()), key=lambda keys: cues[keys[0][0]][keys[0][1]].start_ms
    ):
        source, target = (
            " ".join(cues[side][index].text for key, index in group if key == side) for side in (0, 1)
        )
        yield source, target


def _select_cue_lines(lines: list[str], is_webvtt: bool) -> Iterator[str]:
    """Yield the timing and text lines of `lines`, without cue identifiers and WebVTT's NOTE and STYLE blocks.

    pysubs2 would append the omitted lines to the preceding cue.
    """
    is_in_cue = False
    for line, next_line in zip(lines, [*lines[1:], ""], strict=True):
        if _TIMING_LINE.match(line):
            is_in_cue = True
            yield line
        elif (is_webvtt and not line) or (line.strip().isdigit() and _TIMING_LINE.match(next_line)):
            is_in_cue = False
        elif is_in_cue:
            yield remove_markup(line)  # pysubs2 takes two karaoke timestamps for a timing line


def _synchronize_cues(cues: list[Cue], reference: list[Cue]) -> list[Cue]:
    times = synchronize_times(*(np.array([cue[:2] for cue in side], float) for side in (cues, reference)))
    shifted = (Cue(start, end, cue.text) for (start, end), cue in zip(times.tolist(), cues, strict=True))
    return sorted(shifted, key=lambda cue: cue.start_ms)


def _link_cues(cues: list[Cue], candidates: list[Cue]) -> Iterator[tuple[int, int]]:
    """Yield index pairs that link each of `cues` to the overlapping `candidates`.

    A cue is linked to its best match, and to each match that overlaps it by at least
    `_MIN_SECOND_OVERLAP_MS`.
    """
    starts = [candidate.start_ms for candidate in candidates]
    for index, cue in enumerate(cues):
        center = bisect(starts, cue.start_ms)
        matches = []
        for candidate_index in range(
            max(center - _NEIGHBOR_COUNT, 0), min(center + _NEIGHBOR_COUNT, len(candidates))
        ):
            candidate = candidates[candidate_index]
            overlap = min(cue.end_ms, candidate.end_ms) - max(cue.start_ms, candidate.start_ms)
            shorter, longer = sorted((cue.duration_ms, candidate.duration_ms))
            is_speech = longer <= _MAX_SPEECH_DURATION_MS
            if overlap >= _MIN_OVERLAP_FRACTION * (shorter if is_speech else longer):
                matches.append((overlap, -longer, candidate_index))
                if overlap >= _MIN_SECOND_OVERLAP_MS:
                    yield index, candidate_index
        if matches:
            yield index, max(matches)[-1]
