"""A list of lines gives the same result as a file with those lines."""

import numpy as np
import pytest

import wahei
from helpers.synthetic_data import generate_parallel_text

SOURCE, TARGET, PAIRS = generate_parallel_text(200, 40)


@pytest.fixture
def paths(write_file):
    return write_file("source.txt", "\n".join(SOURCE)), write_file("target.txt", "\n".join(TARGET))


def assert_equal_vectors(actual, expected):
    assert actual.vocabulary.words == expected.vocabulary.words
    np.testing.assert_array_equal(actual.matrix, expected.matrix)


def test_embed_accepts_lines(paths):
    assert_equal_vectors(*(wahei.embed(text, "en", dimensions=8) for text in (SOURCE, paths[0])))


@pytest.mark.parametrize(
    ("text", "message"), [([], "`text` contains no words"), ([["a"]], "`text` must be a path or a list")]
)
def test_embed_rejects_invalid_lines(text, message):
    with pytest.raises(wahei.WaheiError, match=message):
        wahei.embed(text, "en")


def test_align_accepts_iterators_of_lines(paths):
    vectors = [wahei.embed(text, "en", dimensions=8) for text in (SOURCE, TARGET)]
    actual, expected = (
        wahei.align(*vectors, PAIRS, seeds=12, select="degree", source_text=source, target_text=target)
        for source, target in (map(iter, (SOURCE, TARGET)), paths)
    )
    assert actual.seeds == expected.seeds
    assert_equal_vectors(actual.source.vectors, expected.source.vectors)


@pytest.mark.integration
def test_embert_and_encode_accept_lines(paths, tmp_path):
    results = []
    for name, texts in {"lines": (SOURCE, TARGET), "files": paths}.items():
        wahei.embert(*texts, PAIRS, output=tmp_path / name, dimensions=8, epochs=1)
        results.append(wahei.encode(texts[0], "en", tmp_path / name))
    assert_equal_vectors(*results)


@pytest.mark.integration
def test_pretrain_accepts_list_of_lines_as_one_text(paths, tmp_path):
    from helpers.tiny_generators import tiny_generator

    llm = tiny_generator("llama", tmp_path / "llm")
    actual, expected = (
        wahei.pretrain([text], llm, output=tmp_path / name, steps=2, length=16, lora=0)["held_out_loss"]
        for name, text in {"lines": SOURCE, "files": paths[0]}.items()
    )
    assert actual == {"texts[0]": expected[str(paths[0])]}
