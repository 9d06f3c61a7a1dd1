import gzip
import io
import json
import random
import zipfile

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

import wahei
from wahei import WaheiError
from wahei.cli.main import main
from wahei.evaluation.alignment import score_word_alignments
from wahei.word_alignment import sentences
from wahei.word_alignment.methods import METHODS

WORD_COUNT = 150


def spell_word(index, alphabet):
    return "".join(alphabet[index // len(alphabet) ** power % len(alphabet)] for power in range(4))


def generate_pairs(pair_count, seed=0, length=None):
    """Return source lines, target lines and gold links. The target moves the second word to the end."""
    rng, rows = random.Random(seed), []
    for _ in range(pair_count):
        ids = rng.choices(range(WORD_COUNT), k=length or rng.randint(3, 10))
        order = [0, *range(2, len(ids)), 1]
        rows.append(
            (
                " ".join(spell_word(index, "bamiku") for index in ids) + " .",
                " ".join(spell_word(ids[position], "лорезс") for position in order) + " ।",
                " ".join(f"{source}-{target}" for target, source in enumerate([*order, len(ids)])),
            )
        )
    return tuple(map(list, zip(*rows, strict=True)))


def compute_error_rate(alignments, gold):
    return score_word_alignments([alignment.to_pharaoh() for alignment in alignments], gold).error_rate


def run_command(*arguments):
    return CliRunner().invoke(main, ["align-words", *map(str, arguments)])


@pytest.fixture(scope="module")
def corpus():
    return generate_pairs(400)


@pytest.fixture(scope="module")
def trained(corpus):
    return wahei.align_words(*corpus[:2])


@pytest.fixture
def paths(corpus, tmp_path):
    files = tmp_path / "source.txt", tmp_path / "target.txt"
    for path, lines in zip(files, corpus[:2], strict=True):
        path.write_text("".join(f"{line}\n" for line in lines))
    return files


@pytest.mark.parametrize("method", METHODS)
def test_align_words_recovers_known_alignment(corpus, method):
    assert compute_error_rate(wahei.align_words(*corpus[:2], method=method), corpus[2]) < 2


def test_align_words_gives_identical_posteriors_for_any_thread_count(corpus, monkeypatch):
    monkeypatch.setattr(sentences, "_BATCH_CELL_COUNT", 500)
    results = [list(wahei.align_words(*corpus[:2], threads=count)) for count in (1, 2, 5)]
    assert results[0] == results[1] == results[2]
    assert compute_error_rate(results[0], corpus[2]) < 2


def test_align_words_links_across_the_whole_of_a_long_pair(trained):
    source, target, gold = generate_pairs(1, length=1999)
    alignments = wahei.align_words(source, target, model=trained.model)
    assert compute_error_rate(alignments, gold) < 1
    words = ["Nnnnn", *source[0].split()[2:300]], [*target[0].split()[1:299], "Nnnnn"]
    assert "0-298" in wahei.align_words([words], model=trained.model)[0].to_pharaoh().split()


def test_align_words_uses_spelling_of_unknown_words(trained):
    pairs = [("Manipur Barcelona .", "Барселона Манипур ।"), ("১৯৪৭ ২০০১ .", "2001 1947 ।")]
    alignments = wahei.align_words(pairs, model=trained.model)
    assert [alignment.to_pharaoh() for alignment in alignments] == ["0-1 1-0 2-2"] * 2


def test_align_words_ignores_case_and_attached_punctuation(corpus, trained):
    source = [f'"{line[:-2].capitalize().replace(" ", ", ", 2)}" .' for line in corpus[0]]
    assert compute_error_rate(wahei.align_words(source, corpus[1], model=trained.model), corpus[2]) < 3


def test_dictionary_overrides_word_order(corpus):
    source, target = [*corpus[0], "dog cat ."], [*corpus[1], "хххх юююю ।"]
    assert wahei.align_words(source, target)[-1].to_pharaoh() == "0-0 1-1 2-2"
    dictionary = [("Dog", "юююю"), ("cat", "хххх"), ("two words", "один"), ("absent", "нет")]
    assert wahei.align_words(source, target, dictionary)[-1].to_pharaoh() == "0-1 1-0 2-2"


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    st.lists(st.tuples(*[st.text("ab1.\u200d İ\t\u00a0😀ক", max_size=12)] * 2), max_size=5),
    st.sampled_from(METHODS),
)
def test_formats_agree_with_the_input_for_any_text(pairs, method):
    pairs = [*pairs, ("a", "b")]
    alignments = wahei.align_words(pairs, method=method)
    lines = b"".join(alignments.iter_pharaoh()).decode().split("\n")
    records = list(map(json.loads, b"".join(alignments.iter_json()).splitlines()))
    assert lines.pop() == ""
    for pair, line, record in zip(pairs, lines, records, strict=True):
        assert line == " ".join(f"{link['source']}-{link['target']}" for link in record["links"])
        for side, text in zip(("source", "target"), pair, strict=True):
            assert [text[start:end] for start, end in record[f"{side}_offsets"]] == text.split()
            assert all(0 <= link[side] < len(text.split()) for link in record["links"])
        assert all(
            0 <= link[key] <= 1 for link in record["links"] for key in ("score", "forward", "backward")
        )


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ((["a", "b"], ["c"]), {}, "`source` has 2 sentences and `target` has 1"),
        (([], []), {}, "`source` has no tokens"),
        ((["a"], [" "]), {}, "`target` has no tokens"),
        ((["a", "a " * 2001], ["b", "b"]), {}, "line 2: 2,001 tokens; the limit is 2,000"),
        (([["a b"]], [["c"]]), {}, "tokens without whitespace"),
        ((["ab"],), {}, "pairs of sentences"),
        ((["a"], "b.txt"), {}, "both be paths"),
        ((["a"], ["b"]), {"method": "gdfa"}, "`method` must be one of"),
        ((["a"], ["b"]), {"threads": 0}, "`threads` must be at least 1"),
        ((["a"], ["b"], []), {"model": "aligner"}, "cannot be combined"),
    ],
)
def test_align_words_rejects_invalid_input(arguments, options, message):
    with pytest.raises(WaheiError, match=message):
        wahei.align_words(*arguments, **options)


def test_saved_aligner_aligns_new_pairs_like_the_original(corpus, trained, tmp_path):
    source, target, gold = generate_pairs(20, seed=1)
    wahei.align_words(*corpus[:2], save_model=tmp_path / "aligner")
    loaded = wahei.align_words(source, target, model=tmp_path / "aligner")
    assert list(loaded) == list(wahei.align_words(source, target, model=trained.model))
    assert wahei.align_words(source[3:4], target[3:4], model=tmp_path / "aligner")[0] == loaded[3]
    assert compute_error_rate(loaded, gold) < 2 < compute_error_rate(wahei.align_words(source, target), gold)


def test_saved_aligner_rejects_swapped_languages():
    model = wahei.align_words(["a"], ["b"], source_lang="en", target_lang="it").model
    with pytest.raises(WaheiError, match="`source_lang` is 'it', but `model` has 'en'"):
        wahei.align_words(["b"], ["a"], source_lang="it", target_lang="en", model=model)


def serialize_array(array):
    np.save(stream := io.BytesIO(), array)
    return stream.getvalue()


@pytest.mark.parametrize(
    ("member", "content", "message"),
    [
        ("manifest.json", b'{"format": "wahei-word-aligner", "version": 2}', "format version 2"),
        ("manifest.json", b"{}", "not a saved word aligner"),
        ("jumps.npy", serialize_array(np.zeros(3, np.float32)), "jumps.npy"),
        ("table.npy", serialize_array(np.array([{}])), "allow_pickle"),
    ],
)
def test_saved_aligner_is_validated(tmp_path, member, content, message):
    wahei.align_words(["a"], ["b"], save_model=tmp_path / "valid")
    with zipfile.ZipFile(tmp_path / "valid") as valid, zipfile.ZipFile(tmp_path / "invalid", "w") as invalid:
        for name in valid.namelist():
            invalid.writestr(name, content if name == member else valid.read(name))
    with pytest.raises(WaheiError, match=message):
        wahei.align_words(["a"], ["b"], model=tmp_path / "invalid")


def test_command_writes_one_line_per_input_line(corpus, tmp_path):
    pairs = [("", ""), *zip(*corpus[:2], strict=True), ("<b> &amp;", ""), ("", "x"), ("", "")]
    (tmp_path / "both").write_text("".join(f"{source} ||| {target}\r\n" for source, target in pairs) + "\r\n")
    lines = run_command(tmp_path / "both").stdout.split("\n")[:-1]
    assert lines == [*(alignment.to_pharaoh() for alignment in wahei.align_words(pairs)), ""]
    assert lines[0] == "" and lines[-4:] == [""] * 4 and all(lines[1:-4])


def test_separated_file_has_no_header_and_no_quoting(tmp_path):
    pairs = [("English", "Italian"), ("source", "target"), ('" a ,\tb "', '" c "')]
    (tmp_path / "both").write_text("".join(f"{source} ||| {target}\n" for source, target in pairs), "utf-16")
    alignments = wahei.align_words(tmp_path / "both", source_lang="en", target_lang="it")
    assert [(alignment.source_tokens, alignment.target_tokens) for alignment in alignments] == [
        (source.split(), target.split()) for source, target in pairs
    ]


def test_command_chooses_format_and_compression_by_file_name(paths, trained, tmp_path):
    assert run_command(*paths, "-o", tmp_path / "links.jsonl.gz").exit_code == 0
    assert gzip.decompress((tmp_path / "links.jsonl.gz").read_bytes()) == b"".join(trained.iter_json())


def test_command_replaces_only_its_own_output(paths, trained, tmp_path):
    output = tmp_path / "links.txt"
    output.write_text("0-0 corrected by hand\n")
    assert "refusing to overwrite" in run_command(*paths, "-o", output).stderr
    assert "also an input" in run_command(*paths, "-o", paths[1], "--force").stderr
    assert run_command(*paths, "-o", output, "--force").exit_code == 0
    assert run_command(*paths, "-o", output).exit_code == 0
    assert output.read_bytes() == b"".join(trained.iter_pharaoh())


def test_command_names_the_file_of_invalid_input(paths, tmp_path):
    paths[1].write_text("one line\n")
    assert all(part in run_command(*paths).stderr for part in ("source.txt has 400", "target.txt has 1"))
    (tmp_path / "both").write_text("a b ||| c d\n" * 5 + "a ||| b ||| c\n")
    assert "both, line 6: expected two sentences" in run_command(tmp_path / "both").stderr
    paths[1].write_text("\n" * 400)
    assert "target.txt has no tokens" in run_command(*paths).stderr


@pytest.mark.parametrize("content", ["", "\n\n", "a b |||\n"])
def test_saved_aligner_writes_empty_lines_for_input_without_tokens(write_file, tmp_path, content):
    model = wahei.align_words(["a b"], ["x y"]).model
    wahei.align_words(write_file("shard.txt", content), model=model, output=tmp_path / "links.txt")
    assert (tmp_path / "links.txt").read_text() == "\n" * content.count("\n")


def test_command_writes_to_stdout_for_dash(write_file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = CliRunner().invoke(main, ["align-words", str(write_file("pairs.txt", "a ||| a\n")), "-o", "-"])
    assert (result.stdout, (tmp_path / "-").exists()) == ("0-0\n", False)


def test_align_words_asks_for_languages_of_tmx(write_file):
    variants = '<tuv xml:lang="en"><seg>cat</seg></tuv><tuv xml:lang="it"><seg>gatto</seg></tuv>'
    with pytest.raises(wahei.WaheiError, match=r"needs `source_lang` and `target_lang`.*en, it"):
        wahei.align_words(write_file("memory.tmx", f"<tmx><body><tu>{variants}</tu></body></tmx>"))


def test_align_words_prefers_cooccurrence_to_position_in_tiny_text():
    alignments = wahei.align_words(
        ["the blue house", "the house", "the blue car", "the car"],
        ["la maison bleue", "la maison", "la voiture bleue", "la voiture"],
    )
    assert [alignment.to_pharaoh() for alignment in alignments] == ["0-0 1-2 2-1", "0-0 1-1"] * 2
