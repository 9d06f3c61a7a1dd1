import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wahei.text.sentence_splitter import split_sentences
from wahei.text.settings import TextSettings


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("en", ["Dr. Singh met Th. Biren on Jan. 3.", "It cost 3.50 rupees!", "Did it?"]),
        ("it", ["Il dott. Rossi è qui.", "L'acqua è buona."]),
        ("mni", ["মহাক লাক্লে৷", "ডা. সিংহ চৎলে।", "ꯑꯩ ꯆꯠꯂꯦ꯫", "ꯃꯍꯥꯛ ꯂꯥꯛꯂꯦ꯫"]),
        ("mr", ["तो आला.", "मी गेलो."]),
        ("tzh", ["Ay 'ala ta.", "Ja' te ta'.", "Dr. Singh ay."]),
        ("ja", ["これはペンです。", "「はい。」と言う。", "次。"]),
    ],
)
def test_split_sentences_finds_boundaries(language, expected):
    assert split_sentences(" ".join(expected), TextSettings(language)) == expected


def test_split_sentences_ends_sentence_at_line_break():
    assert split_sentences("A heading\n\n Its text ", TextSettings("en")) == ["A heading", "Its text"]


@settings(max_examples=50, derandomize=True)
@given(st.text("aB .?\"'(\n।৷ক😀", max_size=30))
def test_split_sentences_preserves_text(text):
    assert "".join("".join(split_sentences(text, TextSettings("mni"))).split()) == "".join(text.split())


@pytest.mark.parametrize(
    ("first", "last"),
    [
        ('"We start here.', 'We stop here."'),
        ("“We start here.", "We stop here.”"),
        ("(We start here.", "We stop here.)"),
        ('It is 5" wide.', 'It is 6" long.'),
        ("The Quaestors ' meeting began .", "It was Prodi ' s turn ."),
    ],
)
def test_split_sentences_splits_long_text_between_quotation_marks(first, last):
    expected = [
        "It began.",
        first,
        *[f"Dr. Singh read page {n} aloud." for n in range(12)],
        last,
        "It ended.",
    ]
    assert split_sentences(" ".join(expected), TextSettings("en")) == expected
