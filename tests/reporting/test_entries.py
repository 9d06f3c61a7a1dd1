from dataclasses import replace

from wahei.reporting import entries
from wahei.reporting.view_model import ReportModel


def get_senses_by_headword(lexicon, side=0):
    source, target = lexicon.sides[side], lexicon.sides[1 - side]
    return {
        source.words[entry.word]: [(target.words[sense.word], sense.mark) for sense in entry.senses[:2]]
        for entry in source.entries
    }


def test_build_lexicon_lists_frequent_words_and_test_words(report_model, test_pairs):
    lexicon = entries.build_lexicon(report_model, test_pairs, 2)
    assert list(get_senses_by_headword(lexicon)) == ["water", "house", "mother", "fire", "rice"]
    assert get_senses_by_headword(lexicon)["house"] == [("য়ুম", "seed"), ("ইমা", "")]
    assert get_senses_by_headword(lexicon)["mother"] == [("ইমা", ""), ("মৈ", "test")]
    assert get_senses_by_headword(lexicon, 1)["ঈশিং"][0] == ("water", "test")
    assert "1999" not in get_senses_by_headword(entries.build_lexicon(report_model, (), 100))


def test_build_lexicon_keeps_low_confidence_candidate_only_if_first_or_correct(report_model, monkeypatch):
    monkeypatch.setattr(entries, "_MIN_CONFIDENCE", 9)
    lexicon = entries.build_lexicon(replace(report_model, is_calibrated=True), [("mother", "মৈ")], 3)
    assert get_senses_by_headword(lexicon)["water"] == [("ঈশিং", "")]
    assert get_senses_by_headword(lexicon)["mother"] == [("ইমা", ""), ("মৈ", "test")]


def test_build_lexicon_limits_examples_and_prefers_first_senses(report_model, monkeypatch):
    monkeypatch.setattr(entries, "_MAX_EXAMPLE_BYTES", 8 * 100)
    model_with_examples = replace(
        report_model, example=lambda word, _: (word.encode().hex().ljust(50), "x" * 50)
    )
    lexicon = entries.build_lexicon(model_with_examples, (), 100)
    assert len(lexicon.examples) == 8
    assert all(entry.senses[0].example is not None for entry in lexicon.sides[0].entries)


def test_build_lexicon_lists_headwords_with_kind_count_and_forms(entry_model):
    lexicon = entries.build_lexicon(ReportModel.from_translator(entry_model), [("mice", "উচি")], 100)
    source, target = lexicon.sides
    entries_by_headword = {source.words[entry.word]: entry for entry in source.entries}
    mouse = entries_by_headword["mouse"]
    assert "mice" not in entries_by_headword
    assert {source.words[form] for form, _ in mouse.forms} == {"mouse", "mice"}
    assert (mouse.kind, mouse.count) == ("word", sum(count for _, count in mouse.forms))
    assert entries_by_headword["ice cream"].kind == "phrase"
    assert get_senses_by_headword(lexicon)["mouse"][0] == ("উচি", "test")
    assert get_senses_by_headword(lexicon)["water"][0] == ("ঈশিং", "seed")
    assert get_senses_by_headword(lexicon, 1)["কুলফি"][0] == ("ice cream", "")
    sense = next(entry for entry in target.entries if target.words[entry.word] == "কুলফি").senses[0]
    english, manipuri = lexicon.examples[sense.example]
    assert [manipuri[start:end] for start, end in sense.highlights[0]] == ["কুলফি"]
    assert [english[start:end] for start, end in sense.highlights[1]] == ["ice", "cream"]
