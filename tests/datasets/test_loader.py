import gzip
import io
import tarfile
import zipfile
from pathlib import Path

import polib
import pytest
from ruamel.yaml import YAML

from wahei import WaheiError
from wahei.corpus.readers.gettext import read_catalogs, strip_markup
from wahei.datasets.config import Download, LanguagePairConfig, TextConfig, Wheel
from wahei.datasets.fetch import fetch_pair, get_stored_name
from wahei.datasets.loader import DatasetLoader
from wahei.datasets.mirror import Mirror
from wahei.text.settings import TextSettings
from wahei.utils.settings import parse_settings

ROOT = Path(__file__).parents[2]
LANGUAGES = TextSettings("en"), TextSettings("tr")


def build_pair_config(download):
    return LanguagePairConfig(
        *LANGUAGES, texts=(TextConfig(download, "local.txt", parallel=True),), dictionary="words.tsv"
    )


@pytest.mark.parametrize("path", ["../other/text.txt", "/text.txt"])
def test_loader_rejects_path_outside_tracked_directories(tmp_path, path):
    with pytest.raises(WaheiError, match="Copy or link it"):
        DatasetLoader(build_pair_config(path), tmp_path, tmp_path).get_path(path)


@pytest.mark.parametrize(
    ("message", "text"),
    [
        ("Delete %(count)d <b>files</b> of %s", "Delete files of"),
        ("Hello ${name}, {0} &amp; {{ you }}", "Hello , &"),
        ("Sa_ve", "Save"),
        ("100% sure", "100% sure"),
    ],
)
def test_strip_markup_removes_placeholders_and_tags(message, text):
    assert strip_markup(message) == text


def test_loader_uses_single_word_messages_as_dictionary_only(tmp_path):
    catalog = polib.POFile()
    catalog.metadata = {"Content-Type": "text/plain; charset=UTF-8"}
    for english, turkish in [
        ("_File", "_Dosya"),
        ("Open the file", "Dosyayı aç"),
        ("Login", "Oturum aç"),
        ("OK", "OK"),
    ]:
        catalog.append(polib.POEntry(msgid=english, msgstr=turkish))
    po_text = '#. Default: "Good morning"\nmsgid "label_greeting"\nmsgstr "Günaydın"\n\n'
    po_text += 'msgid "Not yet"\nmsgstr ""\n'
    wheel = Wheel("app==1", "0" * 64)
    with zipfile.ZipFile(tmp_path / get_stored_name(wheel), "w") as archive:
        archive.writestr("app/tr/LC_MESSAGES/one.mo", catalog.to_binary())
        archive.writestr("app/tr/LC_MESSAGES/two.po", po_text)
        archive.writestr("app/fi/LC_MESSAGES/two.po", po_text.replace("Günaydın", "Huomenta"))
    loader = DatasetLoader(LanguagePairConfig(*LANGUAGES, catalogs=(wheel,)), tmp_path, tmp_path)
    assert loader.extract_catalog_words() == [("file", "dosya")]
    assert list(loader.read_raw_text().paired[0].pairs) == [
        ("Open the file", "Dosyayı aç"),
        ("Good morning", "Günaydın"),
    ]
    with pytest.raises(WaheiError, match="no catalog for the language 'ta'"):
        list(read_catalogs(tmp_path / get_stored_name(wheel), "ta"))


@pytest.mark.parametrize(
    ("locales", "expected"),
    [(["tr_TR", "trv"], "tr_TR"), (["tr_TR", "tr"], "tr"), (["tr_TR", "tr_CY"], None)],
)
def test_regional_catalog_is_read_only_if_unambiguous(tmp_path, locales, expected):
    with zipfile.ZipFile(wheel := tmp_path / "app.whl", "w") as archive:
        for locale in locales:
            archive.writestr(f"app/{locale}/LC_MESSAGES/app.po", f'msgid "a"\nmsgstr "{locale[-2:]}"\n')
    if expected:
        assert list(read_catalogs(wheel, "tr")) == [("a", expected[-2:])]
    else:
        with pytest.raises(WaheiError, match="'tr', only for tr_CY, tr_TR"):
            list(read_catalogs(wheel, "tr"))


def parse_pair_config(*texts, **overrides):
    languages = {"source": {"language": "en"}, "target": {"language": "it"}}
    return parse_settings(
        LanguagePairConfig, languages | {"texts": texts, "dictionary": "words.tsv"} | overrides
    )


def test_loader_reads_every_kind_of_text_entry(write_file, tmp_path):
    (
        write_file("a.en", "one\ntwo\n"),
        write_file("a.it", "uno\ndue\n"),
        write_file("news/1.txt", "città".encode("cp1252")),
    )
    write_file("wide.tsv", "tre\tnote\tthree\n")
    archive = Download("https://example.org/all.zip", member="split/train")
    with zipfile.ZipFile(tmp_path / get_stored_name(archive), "w") as zip_file:
        zip_file.writestr("split/train", "four\tquattro\n")
        zip_file.writestr("split/test", "five\tcinque\n")
    pair = parse_pair_config(
        {"source": "a.en", "target": "a.it", "parallel": True, "max_lines": 1},
        {"both": "wide.tsv", "columns": [3, 1]},
        {"both": {"url": archive.url, "member": archive.member}},
        {"target": "news", "encoding": "cp1252"},
        sentences=["a.en", "a.it"],
    )
    text = DatasetLoader(pair, tmp_path, tmp_path).read_raw_text()
    assert {part.name: list(part.pairs) for part in text.paired} == {
        "a.it": [("one", "uno")],
        "wide.tsv": [("three", "tre")],
        "split/train": [("four", "quattro")],
    }
    assert [(part.side, list(part.lines)) for part in text.unpaired] == [(1, ["città"])]
    assert text.test_sentences == [("one", "uno"), ("two", "due")]


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ({}, "either `both`"),
        ({"both": "a", "source": "b"}, "either `both`"),
        ({"source": "a", "target": "b"}, "need `parallel`"),
        ({"source": "a", "parallel": True}, "use `both`"),
        ({"both": "a", "parallel": False}, "cannot have"),
        ({"source": "a", "columns": [1, 2]}, "needs `both`"),
    ],
)
def test_text_config_rejects_conflicting_fields(texts, message):
    with pytest.raises(WaheiError, match=message):
        parse_pair_config(texts)


def test_default_pair_configs_are_valid_and_have_input_directories():
    for name, entry in YAML(typ="safe").load(ROOT / "params.yaml")["pairs"].items():
        parse_settings(LanguagePairConfig, entry, name)
        assert (ROOT / "inputs" / name).is_dir()


def build_tar(files):
    with tarfile.open(fileobj=(content := io.BytesIO()), mode="w:gz") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text))
    return content.getvalue()


ENGLISH, ITALIAN = b"It rains.\n", b"Piove.\n"
BOTH = b"It rains.\tPiove.\n"
# Synthetic files with the layout of the published ones.
MOCK_DOWNLOADS = {
    "en-it": build_tar({"europarl-v7.it-en.it": ITALIAN, "europarl-v7.it-en.en": ENGLISH}),
    "en-fi": build_tar({"europarl-v7.fi-en.en": ENGLISH, "europarl-v7.fi-en.fi": ITALIAN}),
    "en-hi": build_tar({"parallel/IITB.en-hi.en": ENGLISH, "parallel/IITB.en-hi.hi": ITALIAN}),
    "en-ja": build_tar({"split/dev": b"No.\tNo.\n", "split/train": BOTH}),
    "en-ta": BOTH,
    "en-tr-macocu": gzip.compress(
        b'<tmx><body><tu><prop type="score">1</prop><tuv xml:lang="tr"><seg>Piove.</seg></tuv>'
        b'<tuv xml:lang="en"><prop type="source-document">a</prop><seg>It rains.</seg></tuv>'
        b"</tu></body></tmx>"
    ),
}


@pytest.mark.parametrize("name", MOCK_DOWNLOADS)
def test_default_pair_config_loads_sentence_pairs_from_mirror(write_file, tmp_path, name):
    pair = parse_settings(LanguagePairConfig, YAML(typ="safe").load(ROOT / "params.yaml")["pairs"][name])
    for file, content in zip(pair.list_files(), (MOCK_DOWNLOADS[name], "rains piove\n"), strict=True):
        write_file(f"mirror/{file.url.removeprefix('https://')}", content)
    fetch_pair(pair, tmp_path / "fetched", Mirror(tmp_path / "mirror"))
    (text,) = DatasetLoader(pair, tmp_path, tmp_path / "fetched").read_raw_text().paired
    assert list(text.pairs) == [("It rains.", "Piove.")]
