import numpy as np

from helpers.synthetic_languages import build_corpus_index, generate_language_pair
from wahei.induction import link_counts
from wahei.induction.link_counts import align_lines, count_links


def in_order(count):
    return np.column_stack([np.arange(count)] * 2)


def linked(source_lines, target_lines):
    source, target = build_corpus_index(*source_lines), build_corpus_index(*target_lines)
    lines = in_order(len(source_lines))
    links = count_links(source, target, lines).both.toarray()
    return {word: target.words[row.argmax()] for word, row in zip(source.words, links, strict=True)}


def test_alignment_matches_textbook_example():
    links = linked(["the house", "the book", "a book"] * 3, ["das haus", "das buch", "ein buch"] * 3)
    assert links == {"the": "das", "house": "haus", "book": "buch", "a": "ein"}


def test_word_order_tells_apart_words_that_always_come_together():
    pair = generate_language_pair(400)
    rows = zip(pair.source[:8], pair.target[:8], strict=True)
    extra = [(f"{left} hong kong", f"юю яя {right}") for left, right in rows]
    links = linked([*pair.source, *(row[0] for row in extra)], [*pair.target, *(row[1] for row in extra)])
    assert (links["hong"], links["kong"]) == ("яя", "юю")


def test_align_lines_accepts_empty_lines_and_lines_of_any_length():
    text = " ".join(map(str, range(2500)))
    source, target = build_corpus_index("7", "", text), build_corpus_index("7", "8", text)
    links = align_lines(source, target, in_order(3))
    is_confident = links.forward * links.backward > 0.5
    assert links.pair_indices[is_confident].tolist() == [0] + [2] * 2500
    assert links.source[is_confident].tolist() == list(range(2501))
    assert links.target[is_confident].tolist() == [0, *range(2, 2502)]


def test_count_links_does_not_depend_on_block_size(monkeypatch):
    pair = generate_language_pair(200)
    arguments = build_corpus_index(*pair.source), build_corpus_index(*pair.target), in_order(200)
    expected_counts = count_links(*arguments)
    monkeypatch.setattr(link_counts, "_BLOCK_SIZE", 100)
    assert np.allclose(count_links(*arguments).both.toarray(), expected_counts.both.toarray(), atol=1e-4)
