import random
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers.synthetic_data import build_vectors
from wahei.corpus.corpus import Corpus
from wahei.corpus.line_encoder import LineEncoder, strip_boundary_markers
from wahei.models.shared_space import SharedSpace
from wahei.text.settings import TextSettings
from wahei.text.tokenizer import SENTENCE_END, Tokenizer
from wahei.text.vocabulary import Vocabulary
from wahei.vectors.vectors import Vectors

ZWNJ, ZWJ = "\u200c", "\u200d"


def build_corpus(lines, language, **options):
    return Corpus.from_lines(lines, TextSettings(language, **options))


@pytest.mark.parametrize(
    ("language", "spelling", "equivalent"),
    [
        ("si", f"ප්{ZWJ}රශ්නය", "ප්රශ්නය"),
        ("fa", f"خانه{ZWNJ}ها", "خانهها"),
        ("hi", f"क्{ZWJ}ष", f"क्{ZWNJ}ष"),
        ("hi", "आम", "अ\u093eम"),
        ("ml", f"അവന്{ZWJ}", "അവൻ"),
        ("ml", f"എന്{ZWJ}റെ", "എന്റെ"),
        ("bn", "হঠাৎ", f"হঠাত্{ZWJ}"),
        ("bn", "উৎস", "উত্স"),
        ("mni", "চৎবা", f"চত্{ZWJ}বা"),
        ("mr", f"दर्{ZWJ}या", "दऱ्या"),
        ("ar", "كِتَابٌ", "كتاب"),
        ("ar", "كتاب", "كتـــاب"),
        ("ar", "سلام", "\ufeb3\ufefc\ufee1"),
        ("fa", "کتابی", "كتابي"),
        ("und", "کتابی", "كتابي"),
        ("pes_Arab", "علی", "على"),
        ("ckb", "ئەو", f"ئه{ZWNJ}و"),
        ("he", "שָׁלוֹם", "שלום"),
        ("iw", 'דוא"ל', "דוא״ל"),
        ("he", "ג׳ורג׳", "ג'ורג'"),
        ("sw", "ng’ombe", "ng'ombe"),
        ("uz", "oʻzbek", "o`zbek"),
        ("en", "don’t", "don't"),
        ("en", "fish", "ﬁsh"),
        ("it", "dell'", "dell’"),
        ("ro", "țară", "ţară"),
        ("ru", "вода", "вода\u0301"),
        ("th", "น้ำ", "น้\u0e4d\u0e32"),
    ],
)
def test_equivalent_spellings_merge_into_most_frequent(language, spelling, equivalent):
    suffix = "a" if language == "it" else ""
    for frequent, rare in (spelling, equivalent), (equivalent, spelling):
        assert Vocabulary([frequent], TextSettings(language)).find(rare) == 0
        corpus = build_corpus([rare + suffix, frequent + suffix, frequent + suffix], language)
        word_id = corpus.vocabulary.find(rare)
        assert (corpus.vocabulary[word_id], corpus.counts[word_id]) == (frequent, 3)


@pytest.mark.parametrize(
    ("language", "first", "second"),
    [
        ("ml", f"അവന്{ZWJ}", "അവന്"),
        ("ml", "അവൻ", f"അവന്{ZWNJ}"),
        ("mr", f"दर्{ZWJ}या", "दर्या"),
        ("fa", f"نامه{ZWNJ}ای", f"نام{ZWNJ}های"),
        ("ar", "على", "علي"),
        ("ar", "أن", "إن"),
        ("ps", "سړی", "سړي"),
        ("yi", "אַ", "אָ"),
        ("tzh", "taʼ", "ta"),
        ("haw", "ʻai", "ai"),
        ("und", "kʰa", "kha"),
        ("und", "ma²", "ma2"),
    ],
)
def test_folding_keeps_distinct_words(language, first, second):
    vocabulary = build_corpus([first, second], language).vocabulary
    assert vocabulary.words == [first, second]
    assert vocabulary.get_key(first) != vocabulary.get_key(second)


def test_persian_word_is_found_without_its_distinctive_zwnj():
    assert Vocabulary([f"خانه{ZWNJ}ای"], TextSettings("fa")).find("خانهای") == 0
    assert Vocabulary(["خانهای"], TextSettings("fa")).find(f"خانه{ZWNJ}ای") == 0


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("mni", "তুরেল\u09f7ইমা\u09f7", "তুরেল | ইমা |"),
        ("th", "หมู่บ้านหินปลา", "หมู่บ้าน หิน ปลา"),
        ("und", "หมู่บ้านหินปลา", "หมู่บ้าน หิน ปลา"),
        ("zh", "我们喜欢Python。", "我们 喜欢 python |"),
        ("km", "ខ្ញុំស្រឡាញ់អ្នក", "ខ្ញុំ ស្រឡាញ់ អ្នក"),
        ("lo", "ຂ້ອຍຮັກພາສາລາວ", "ຂ້ອຍ ຮັກ ພາສາ ລາວ"),
        ("my", "ကျွန်တော်မြန်မာ", "ကျွန်တော် မြန်မာ"),
        ("he", 'דוא"ל ח"כים ו"שלום" ה"חיים" פרופ׳', 'דוא"ל ח"כים ו שלום ה חיים פרופ׳'),
        ("ar", "ـــ نعم", "نعم"),
        ("en", "It isn't John's e-mail, 'Sam' says", "it isn't john 's e-mail sam says"),
        ("en", "It's O'Brien; the users' well-known x-ray", "it's o'brien the users well known x-ray"),
        ("it", "dell'acqua, 'lʼuomo'", "dell' acqua lʼ uomo"),
        ("fr", "aujourd'hui qu'il", "aujourd'hui qu' il"),
        ("ca", "col·legi d'or", "col·legi d' or"),
        ("Turkish", "IRAK'ta 'evet'", "ırak 'ta evet"),
    ],
)
def test_tokenizer_finds_word_boundaries(language, text, expected):
    tokens = Tokenizer(TextSettings(language)).tokenize(text)
    assert " ".join("|" if token == SENTENCE_END else token for token in tokens) == expected


def test_tokenizer_does_not_segment_tokenized_text():
    assert build_corpus(["หมู่บ้านหิน"], "th", tokenised=True).vocabulary.words == ["หมู่บ้านหิน"]


def test_apostrophe_in_letters_option_covers_its_variants():
    vocabulary = build_corpus(["po' po’ po l'uomo"], "it", letters="'").vocabulary
    assert vocabulary.words == ["po'", "po", "l'uomo"]


def generate_lines(words, line_count=200):
    rng = random.Random(0)
    return [rng.sample(words, 4) for _ in range(line_count)]


@pytest.mark.parametrize("apostrophe", "ʼ'’")
def test_corpus_keeps_edge_apostrophes_that_are_letters(apostrophe):
    words = f"ta{apostrophe} ta {apostrophe}ala ala {apostrophe}a{apostrophe} nah kan winik lum chij".split()
    lines = generate_lines(words)
    corpus = build_corpus([" ".join(line) + "." for line in lines] + ["'winik lum'"], "tzh")
    assert [corpus.vocabulary[word_id] for word_id in corpus.tokens[:-2]] == [w for x in lines for w in x]
    assert [corpus.vocabulary[word_id] for word_id in corpus.tokens[-2:]] == ["winik", "lum"]
    assert corpus.vocabulary[corpus.vocabulary.find("Ta‘")] == words[0]
    assert Tokenizer(corpus.vocabulary.settings).split_words(" ".join(words)) == words


def test_corpus_keeps_final_apostrophe_of_rarer_minimal_pair_member():
    corpus = build_corpus(["ta nah ta lum ta"] * 60 + ["kan ta' ay"] * 12, "tzh")
    assert [corpus.counts[corpus.vocabulary.find(word)] for word in ("ta", "taʼ")] == [180, 12]


@pytest.mark.parametrize("language", ["en", "it", "sw", "und"])
@pytest.mark.parametrize(
    "template", ["{} '{}' {} {}", "{} ‘{} {}’ {}", "'Ndiyo {},' {} {} {}", "{}: ‘{} {} {}", "{} ’{} {}.’ {}"]
)
def test_corpus_drops_quotation_marks(language, template):
    words = [f"neno{letter}" for letter in "abcdefghijklmnop"]
    corpus = build_corpus([template.format(*line) for line in generate_lines(words)], language)
    assert set(corpus.vocabulary.words) - {"ndiyo"} == set(words)
    assert corpus.vocabulary.settings == TextSettings(language)


@pytest.mark.parametrize(
    ("language", "query", "expected"),
    [
        ("it", "dell'acqua", "acqua"),
        ("tr", "Ankara’da", "ankara"),
        ("en", "John's", "john"),
        ("en", "co-operate", "cooperate"),
        ("en", "john-acqua", None),
        ("en", "john acqua", None),
        ("sw", "n'acqua", None),
    ],
)
def test_find_base_word_removes_clitics_and_hyphens(language, query, expected):
    vocabulary = Vocabulary(["acqua", "ankara", "john", "cooperate"], TextSettings(language))
    word_id = vocabulary.find_base_word(query)
    assert vocabulary.find(query) is None
    assert (None if word_id is None else vocabulary[word_id]) == expected


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("tr", "«İzmir'de», I\u0307ki", ["İzmir", "'de", "I\u0307ki"]),
        ("fr", "\ufeffL’e\u0301te\u0301 con\u00adtinue", ["L’", "e\u0301te\u0301", "con\u00adtinue"]),
        ("mni", "ম\u09dfু,ইমা।", ["ম\u09dfু", "ইমা"]),
        ("zh", "😀我们喜欢", ["我们", "喜欢"]),
        ("ja", "ﾃﾞｰﾀを見る", ["ﾃﾞｰﾀ", "を", "見る"]),
    ],
)
def test_find_word_spans_returns_raw_offsets(language, text, expected):
    spans = Tokenizer(TextSettings(language)).find_word_spans(text)
    assert [text[span.start : span.end] for span in spans] == expected


def test_shared_space_translates_base_word_as_guess():
    target = build_vectors("water fire", [[1, 0], [0, 1]])
    source = Vectors(Vocabulary(["acqua", "fuoco"], TextSettings("it")), target.matrix)
    exact, guessed, unknown = SharedSpace.from_aligned(source, target).translate(
        ["acqua", "dell'acqua", "l'x"], 1
    )
    assert [(best.word, best.guessed_from) for best in exact + guessed] == [
        ("water", None),
        ("water", "acqua"),
    ]
    assert unknown == []


def test_packed_words_ignore_quotation_marks():
    encoder = LineEncoder(TextSettings("sw"))
    assert strip_boundary_markers(encoder.pack("‘Habari yako,’ 'rafiki'")) == strip_boundary_markers(
        encoder.pack("habari yako rafiki.")
    )


TEXTS = st.text("aeSİ1 .,-'’‘ʼ\"\u00ad\u0301\u200b\u200c\u200d\u0640\u064eهاגלত্\u09f7ന്น้ำ我ﬁ", max_size=24)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(TEXTS, st.sampled_from(["en", "it", "tr", "mni", "und"]))
def test_spans_corpus_and_lookup_agree(text, language):
    corpus = build_corpus([text], language)
    vocabulary = corpus.vocabulary
    spans = Tokenizer(TextSettings(language)).find_word_spans(text)
    assert len(spans) == len(corpus.tokens)
    assert all(0 <= span.start < span.end <= len(text) for span in spans)
    assert vocabulary.keys == Vocabulary(vocabulary.words, vocabulary.settings).keys
    for word_id, word in enumerate(vocabulary.words):
        assert vocabulary.find(unicodedata.normalize("NFD", word)) == word_id
