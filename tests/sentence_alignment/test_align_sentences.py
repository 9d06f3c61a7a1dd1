import logging
from xml.etree import ElementTree

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

import wahei
from helpers.synthetic_languages import generate_language_pair
from wahei.cli.main import main
from wahei.sentence_alignment.documents import pair_documents_by_name

PAIR = generate_language_pair(700)
SOURCE, TARGET = ([f"{line.capitalize()}." for line in side] for side in PAIR[:2])
GOLD = set(zip(SOURCE, TARGET, strict=True))
ENGLISH = "Dr. Singh came in 1947. He was tired. He slept for 12 days. Imphal is 790 metres high."
ITALIAN = "Il dott. Singh venne nel 1947. Era stanco e dormì per 12 giorni. Imphal è alta 790 metri."


@pytest.fixture(autouse=True)
def capture_logs(caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("wahei"), "handlers", [caplog.handler])


def count_correct(links):
    return len({(link.source, link.target) for link in links} & GOLD)


def test_align_sentences_finds_merged_and_deleted_sentences():
    source = [*SOURCE[:40], " ".join(SOURCE[40:43]), *SOURCE[43:200]]
    target = [*TARGET[:100], *TARGET[101:150], " ".join(TARGET[150:152]), *TARGET[152:200]]
    links = wahei.align_sentences(source, target, sentence_per_line=True)
    numbers = {link.source_sentences: link.target_sentences for link in links}
    assert numbers[41,] == (41, 42, 43)
    assert numbers[149, 150] == (150,)
    assert not any(99 in sources for sources in numbers)
    assert count_correct(links) >= 192


def test_align_sentences_skips_unmatched_stretches_longer_than_the_band():
    links = wahei.align_sentences(
        [*SOURCE[:300], *SOURCE[600:]], [*TARGET[:100], *TARGET[300:600], *TARGET[100:300]]
    )
    assert count_correct(links) >= 295
    assert len(links) <= 310


@pytest.mark.integration
def test_align_sentences_mines_text_in_no_order():
    links = wahei.align_sentences(SOURCE, list(map(str, np.random.default_rng(0).permutation(TARGET))))
    assert count_correct(links) > max(0.7 * len(SOURCE), 0.95 * len(links))


def test_align_sentences_links_nothing_in_unrelated_texts(caplog):
    assert wahei.align_sentences(SOURCE[:150], TARGET[300:450]) == []
    assert "has no translation" in caplog.text


@pytest.mark.parametrize(
    "name_target", [str, lambda index: f"other{7 * index % 10}", lambda index: str((index + 3) % 10)]
)
def test_align_sentences_pairs_documents_by_name_or_content(name_target):
    source = {str(index): SOURCE[25 * index : 25 * index + 25] for index in range(10)}
    target = {name_target(index): TARGET[25 * index : 25 * index + 25] for index in range(10)}
    links = wahei.align_sentences(source, target)
    assert {(link.source_document, link.target_document) for link in links} == set(
        zip(source, target, strict=True)
    )
    assert count_correct(links) >= 245


def test_align_sentences_names_empty_and_unpaired_documents(write_file, tmp_path, caplog):
    write_file("en/a.txt", " ".join(SOURCE[:100]))
    write_file("en/extra.txt", " ".join(SOURCE[100:130]))
    write_file("xx/a.txt", " ".join(TARGET[:100]))
    write_file("xx/blank.txt", "\n")
    assert count_correct(wahei.align_sentences(tmp_path / "en", tmp_path / "xx")) >= 97
    assert "has no translation is skipped: extra.txt." in caplog.text
    assert "is empty is skipped: blank.txt." in caplog.text


def test_align_sentences_rejects_input_without_words(write_file):
    with pytest.raises(wahei.WaheiError, match=r"empty\.txt holds no words"):
        wahei.align_sentences(write_file("empty.txt", ""), ["Some text."])


@pytest.mark.parametrize(("words", "expected"), [(["red", "hen"], (1,)), (["old", "dog"], (2,))])
def test_align_sentences_uses_dictionary(words, expected):
    dictionary = zip(words, ["ꯑꯉꯥ", "ꯌꯨꯝ"], strict=True)
    [link] = wahei.align_sentences(["red hen", "old dog"], ["ꯑꯉꯥ ꯌꯨꯝ"], dictionary)
    assert link.source_sentences == expected


def test_sentence_per_line_numbers_count_blank_lines():
    links = wahei.align_sentences(["", ENGLISH], [ITALIAN], sentence_per_line=True)
    assert [(link.source_sentences, link.target_sentences) for link in links] == [((2,), (1,))]


def test_command_writes_tsv_and_protects_other_files(write_file, tmp_path):
    arguments = ["align-sentences", str(write_file("en.txt", ENGLISH)), str(write_file("it.txt", ITALIAN))]
    arguments += [
        "--source-lang",
        "en",
        "--target-lang",
        "it",
        "-o",
        str(output := write_file("pairs.tsv", "mine")),
    ]
    assert "refusing to overwrite" in CliRunner().invoke(main, arguments).output
    assert CliRunner().invoke(main, [*arguments, "--force"]).exit_code == 0
    header, *rows = (line.split("\t") for line in output.read_text().splitlines())
    assert (
        " ".join(header)
        == "source_document source_sentences target_document target_sentences score source target"
    )
    assert [row[:4] for row in rows] == [
        ["en.txt", left, "it.txt", right] for left, right in [("1", "1"), ("2,3", "2"), ("4", "3")]
    ]
    assert rows[1][5:] == ["He was tired. He slept for 12 days.", "Era stanco e dormì per 12 giorni."]


def test_tmx_output_is_well_formed(tmp_path):
    output = tmp_path / "pairs.tmx"
    wahei.align_sentences(
        ["1 < 2 & \x01true"], ["1 < 2 & vero"], source_lang="eng", target_lang="it", output=output
    )
    variants = ElementTree.parse(output).findall("body/tu/tuv")
    assert [(*variant.attrib.values(), variant.findtext("seg")) for variant in variants] == [
        ("en", "1 < 2 & true"),
        ("it", "1 < 2 & vero"),
    ]


@pytest.mark.parametrize(
    ("name", "message"), [("pairs.json", "must end in"), ("pairs.tmx", "needs `source_lang`")]
)
def test_align_sentences_rejects_unusable_output(tmp_path, name, message):
    with pytest.raises(wahei.WaheiError, match=message):
        wahei.align_sentences([ENGLISH], [ITALIAN], output=tmp_path / name)


def test_pair_documents_by_name_ignores_suffixes_and_language_codes():
    source = ["news_en.txt", "en/2020/a.docx", "report.1.en", "report.2.en", "twice.txt", "twice.html"]
    target = ["report.2.mni", "News.mni.txt", "mni/2020/a.txt", "twice.txt"]
    assert pair_documents_by_name([source, target], ["en", "mni"]).tolist() == [[0, 1], [1, 2], [3, 0]]


DOCUMENTS = st.dictionaries(
    st.sampled_from("ab"), st.lists(st.text("aB1 .ঈ", max_size=9), max_size=6), max_size=2
)


@settings(max_examples=15)
@given(DOCUMENTS, DOCUMENTS)
def test_any_documents_give_disjoint_links(source, target):
    links = wahei.align_sentences(source | {"c": "a b"}, target | {"d": "x"})
    for sentences in (
        [(link.source_document, number) for link in links for number in link.source_sentences],
        [(link.target_document, number) for link in links for number in link.target_sentences],
    ):
        assert len(sentences) == len(set(sentences))
    assert all(0 <= link.score <= 1 for link in links)
