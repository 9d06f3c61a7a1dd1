import random

import pytest

from wahei import WaheiError
from wahei.corpus.readers.dispatch import read_parallel_lines, read_text_lines

FILES = {
    "a.srt": "1\n00:00:01,000 --> 00:00:02,000\n{\\an8}<i>Rice</i> and\n<font color=red>water</font>\n"
    "2\n00:00:03,000 --> 00:00:04,000\na < b & c > d\n",
    "a.vtt": "WEBVTT\n\nSTYLE\n::cue { color: red }\n\nintro\n00:01.000 --> 00:02.000 align:start\n"
    "<v Ana>Rice<00:01.200> and<00:01.500> water\n\nNOTE a comment\n\nsecond\n"
    "00:03.000 --> 00:04.000\na &lt; b &amp; c &gt; d\n",
    "a.ass": "[Script Info]\n[V4+ Styles]\n[Events]\n"
    "Dialogue: 0,0:00:03.00,0:00:04.00,Default,,0,0,0,,a < b & c > d\n"
    "Comment: 0,0:00:01.00,0:00:02.00,Default,,0,0,0,,a comment\n"
    "Dialogue: 0,0:00:01.00,0:00:02.00,Default,,0,0,0,,{\\p1}m 0 0 l 1 1\n"
    "Dialogue: 0,0:00:01.00,0:00:02.00,Default,Ana,0,0,0,,{\\i1}Rice{\\i0} and\\Nwater\n",
}


def build_srt(cues):
    def format_time(seconds):
        return f"00:{int(seconds // 60):02}:{int(seconds % 60):02},{int(seconds * 1000 % 1000):03}"

    return "".join(
        f"{number}\n{format_time(start)} --> {format_time(end)}\n{text}\n\n"
        for number, (start, end, text) in enumerate(cues, 1)
    )


def pair_subtitles(write_file, sources, targets):
    return list(
        read_parallel_lines(
            (write_file("s.srt", build_srt(sources)), write_file("t.srt", build_srt(targets)))
        )
    )


@pytest.mark.parametrize("name", FILES)
def test_subtitles_yield_only_cue_text(write_file, name):
    assert list(read_text_lines(write_file(name, FILES[name]))) == ["Rice and water", "a < b & c > d"]


def test_subtitle_reader_pairs_unequal_splits_by_overlap(write_file):
    sources = [(0, 4, "a"), (4, 6, "b"), (6, 8, "c"), (9, 10, "unpaired"), (12, 16, "d"), (16, 20, "e")]
    targets = [(0.2, 2, "A"), (2, 4.2, "B"), (4.2, 8, "C"), (12, 15, "D"), (15, 17, "E"), (17, 20, "F")]
    watermark = (0, 600, "watermark")
    expected = [("a", "A B"), ("b c", "C"), ("d e", "D E F")]
    assert pair_subtitles(write_file, sources, [watermark, *targets]) == expected


@pytest.mark.parametrize(
    "shift",
    [lambda time: time + 7, lambda time: time * 25 / 23.976 + 2, lambda time: time + 30 * (time > 200)],
    ids=["delay", "frame rate", "inserted scene"],
)
def test_subtitle_reader_synchronizes_different_releases(write_file, shift):
    rng, end, sources, targets = random.Random(0), 0, [], []
    for index in range(80):
        start = end + rng.uniform(0.5, 3)
        end = start + rng.uniform(1.5, 4)
        sources.append((start, end, f"s{index}"))
        targets.append((shift(start) + rng.uniform(-0.2, 0.2), shift(start) + end - start, f"t{index}"))
    assert pair_subtitles(write_file, sources, targets) == [(f"s{index}", f"t{index}") for index in range(80)]


@pytest.mark.parametrize("delay", [0, 0.4])
def test_subtitle_reader_does_not_shift_evenly_spaced_cues(write_file, delay):
    sources = [(2 * index, 2 * index + 1.8, f"s{index}") for index in range(50)]
    targets = [(2 * index + delay, 2 * index + 1.8 + delay, f"t{index}") for index in range(5, 45)]
    assert pair_subtitles(write_file, sources, targets) == [
        (f"s{index}", f"t{index}") for index in range(5, 45)
    ]


def test_subtitle_reader_selects_files_by_language(write_file, tmp_path):
    write_file("film.en.srt", build_srt([(1, 2, "rice")]))
    write_file("film.it.vtt", "WEBVTT\n\n00:01.000 --> 00:02.000\nriso\n")
    assert list(read_parallel_lines(tmp_path, "utf-8", ("en", "it"))) == [("rice", "riso")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("plain text", "cannot read .*t.srt as subtitles"),
        (build_srt([(900, 901, "b")]), "none of their cues overlap"),
    ],
)
def test_subtitle_reader_rejects_unpairable_files(write_file, content, message):
    with pytest.raises(WaheiError, match=message):
        list(
            read_parallel_lines((write_file("s.srt", build_srt([(1, 2, "a")])), write_file("t.srt", content)))
        )
