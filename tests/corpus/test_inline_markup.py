import polib
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wahei.corpus.readers.dispatch import read_parallel_lines, read_parallel_rows, read_text_lines
from wahei.corpus.readers.inline_markup import remove_markup

LANGUAGES = "en", "es"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<f0>ri</f0>ce<x1/>water %{user_name}", "rice water"),
        ('<g id="1">rice</g><x id="2"/>water<br>tree', "rice water tree"),
        ("<b>R</b>ice <a href='a?b=c' download>water</a><!-- note -->", "Rice water"),
        ("<li>rice</li><li>water</li><script>f()</script>", "rice water"),
        ('<SPEAKER ID=1 NAME="President"> <P> <unk> <range>', ""),
        ("<Title>rice</Title>", "rice"),
        ("[b]rice[/b] [url=a.org]water[/url]", "rice water"),
        ("caf&eacute; &#233;&#xE9; AT&amp;T a&nbsp;b&#xB;c", "café éé AT&T a b c"),
        ("&lt;i&gt;rice&lt;/i&gt; &amp;quot;a &lt; b", 'rice "a < b'),
        ("don &apos;t e @-@ mail &#91; a &bar; b &#93; 1 @,@ 000", "don 't e-mail [ a | b ] 1,000"),
        ("& quot ; rice & # 160 ; wat@@ er", '" rice water'),
        (
            "a %s b %lu c %1$s d %(name)s e %.2f f %-10s g %@ h %<PRIuMAX> i %zu %02x %5lu",
            "a b c d e f g h i",
        ),
        ("%s의 %PRODUCTNAME %name% $(ARG1) $file$ ${a} #{b}", "의"),
        ("a {0} b {name} c {{ you }} d {0:N2} e {} f {% if x %} g { $count } {n, number}", "a b c d e f g"),
        ("{n, plural, one {a file} other {{n} files}} left", "files left"),
        (r"{\an8}{\i1}ri{\i0}ce\Nwater {y:i}tree", "rice water tree"),
        ("<v.loud Ana Ruiz>rice</v> <c.red>wa</c>ter<00:01.500>", "rice water"),
        ("<ruby>漢<rt>かん</rt></ruby>字", "漢字"),
        (r"rice\nwater\t Tree", "rice water Tree"),
        (r'\v 1 \nd Rice\nd* \w water|strong="G1"\w*\f + \ft note\f*', "Rice water"),
        ("\x1b[32mrice\x1b[0m", "rice"),
        ("Sa_ve as", "Save as"),
        ("E&xit", "Exit"),
        ("~Open", "Open"),
        ("開く(_O)", "開く"),
    ],
)
def test_remove_markup_leaves_only_text(text, expected):
    assert remove_markup(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "a < b and c > d",
        "if a<b and c>d, or x <= y >= z",
        "<<Yes>>, he said, <<come here>>",
        "<<They say <Raca> or <Come here>.>>",
        "I <3 you ->  really",
        "AT&T, R&D; Q&A, salt&pepper, Tom & Jerry, a.org?x=1&copy=2",
        "50% sure, 20%de plus, 5%ige, 50%-os, 5%:n, 100%d",
        "%50'si, %5i, %20lik, % sure",
        "auto|never",
        "US$5, $20, Ke$ha, $US",
        "{some real words} {মণি} [sic] a[i] = b",
        "ana@example.org @ana",
        r"C:\new\table",
        "user_name",
        "about ~5 km",
    ],
)
def test_remove_markup_keeps_literal_text(text):
    assert remove_markup(text) == text


@given(st.lists(st.text("abéমি", min_size=1), min_size=1), st.data())
def test_remove_markup_recovers_words(words, data):
    templates = st.sampled_from(
        ["@", "<i>@</i>", "%s @", "@ {0}", "<f1>@</f1>", "@<br/>", "&#32;@", r"{\b1}@"]
    )
    text = " ".join(data.draw(templates).replace("@", word) for word in words)
    assert remove_markup(text).split() == words


MARKED_UP = "<f0>Rice</f0> &amp; %s water", "<i>Arroz</i> y {name} agua"
ESCAPED = [text.replace("&", "&amp;").replace("<", "&lt;") for text in MARKED_UP]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.tsv", "en\tes\n{}\t{}\n".format(*MARKED_UP)),
        ("a.csv", "en,es\n{},{}\n".format(*MARKED_UP)),
        ("a.po", 'msgid "{}"\nmsgstr "{}"\n'.format(*MARKED_UP)),
        (
            "a.tmx",
            '<tu><tuv lang="en"><seg>{}</seg></tuv><tuv lang="es"><seg>{}</seg></tuv></tu>'.format(*ESCAPED),
        ),
    ],
)
def test_readers_remove_markup_in_every_format(write_file, name, content):
    path = write_file(name, content)
    assert list(read_parallel_lines(path, "utf-8", LANGUAGES)) == [("Rice & water", "Arroz y agua")]
    assert list(read_text_lines(path, "utf-8", "es")) == ["Arroz y agua"]


def test_verse_range_marker_merges_lines_unless_verbatim(write_file):
    sources, targets = ["a", "b", "c", "", "d", "<range>"], ["x", "<range>", "<range>", "w", "y", "z"]
    paths = write_file("s", "\n".join(sources)), write_file("t", "\n".join(targets))
    expected = [("a b c", "x"), ("", ""), ("", ""), ("", "w"), ("d", "y z"), ("", "")]
    assert list(read_parallel_rows(paths, "utf-8", LANGUAGES)) == expected
    assert list(read_parallel_rows(paths, "utf-8", LANGUAGES, verbatim=True)) == [
        *zip(sources, targets, strict=True)
    ]
    assert list(read_text_lines(paths[1])) == ["x", "", "", "w", "y", "z"]


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        (("Mode: auto|never", "Modo: auto|nunca"), None),
        (("yes | no", "sí o no"), None),
        (("Person|Title", "Título"), ("Title", "Título")),
        (
            ("Read %lu bytes in %ld ms", "Leídos %lu bytes en %ld ms"),
            ("Read bytes in ms", "Leídos bytes en ms"),
        ),
        (("On %Y %1 said %m", "En %Y dijo %1 %m"), ("On said", "En dijo")),
        (("Save _As", "Guardar co_mo"), ("Save As", "Guardar como")),
        (("Prefere&nces", "&Ajustes"), ("Preferences", "Ajustes")),
        (("Set user_name at AT&T", "Fije user_name en AT&T"), None),
        (("Set user_name", "Fije user_name"), None),
        (("Fund R&D", "Financie I+D"), None),
    ],
)
def test_catalog_message_keeps_only_text(write_file, message, expected):
    path = write_file("a.po", str(polib.POEntry(msgid=message[0], msgstr=message[1])))
    assert list(read_parallel_lines(path, "utf-8", LANGUAGES)) == [expected or message]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a -LRB- b -RRB- -LSB- c -RSB-", "a ( b ) [ c ]"),
        ("<0>Click</0> {1>here<1}", "Click here"),
        ("<color=#ffa>red</color> sky", "red sky"),
    ],
)
def test_remove_markup_handles_treebank_escapes_and_tool_tags(text, expected):
    assert remove_markup(text) == expected
