"""Each test needs one stage of the ranker: every word has two equally frequent translations in the text,
and the rule that selects the dictionary's one is visible to that stage alone. Chance scores 50."""

import numpy as np
import pytest

import wahei

SYLLABLES = [consonant + vowel for consonant in "bdgklmnprstv" for vowel in "aeiou"]
CYRILLIC = str.maketrans("bdgklmnprstvaeiou", "бдгклмнпрстваеиоу")


def generate_stems(count, rng):
    """Return stems of six letters, no two with the same first four."""
    prefixes = rng.permutation([first + second for first in SYLLABLES for second in SYLLABLES])
    return [prefix + rng.choice(SYLLABLES) for prefix in prefixes[:count]]


@pytest.fixture
def measure_precision(write_file):
    def measure_precision(entries, seed_count):
        """An entry is a source word, its listed translation, its other translation and the count of each."""
        rng = np.random.default_rng(1)
        tokens = [(word, form) for word, *forms, count in entries for form in forms * count]
        lines = rng.permutation(tokens).reshape(-1, 4, 2)
        paths = [write_file(f"{side}.txt", "\n".join(map(" ".join, lines[..., side]))) for side in (0, 1)]
        pairs = [entry[:2] for entry in entries]
        model = wahei.induce(*paths, pairs[:seed_count], source_lang="xx", target_lang="yy", parallel=True)
        return wahei.evaluate(model, pairs[seed_count:])["p_at_1"]

    return measure_precision


@pytest.fixture
def stem_pairs():
    stems = generate_stems(800, np.random.default_rng(0))
    return list(zip(stems[:400], (stem.translate(CYRILLIC) for stem in stems[400:]), strict=True))


def test_boosted_trees_learn_an_interaction_of_frequency_and_length(measure_precision, stem_pairs):
    entries = [
        (word, stem + "д", stem + "мир", 12) if index % 2 else (word, stem + "мир", stem + "д", 6)
        for index, (word, stem) in enumerate(stem_pairs)
    ]
    assert measure_precision(entries, 300) > 85


def test_affix_model_learns_which_suffixes_the_dictionary_lists(measure_precision, stem_pairs):
    rng = np.random.default_rng(2)
    listed, unlisted = rng.permutation([text.translate(CYRILLIC) for text in SYLLABLES])[:24].reshape(2, -1)
    entries = [(word, stem + rng.choice(listed), stem + rng.choice(unlisted), 6) for word, stem in stem_pairs]
    assert measure_precision(entries, 300) > 85


def test_additional_features_transfer_seed_to_related_form(measure_precision, stem_pairs):
    rng = np.random.default_rng(2)
    forms = [(word, *rng.permutation([stem + "да", stem + "ми"])) for word, stem in stem_pairs[:45]]
    entries = [(word + suffix, *targets, 6) for suffix in ("", "s", "ed") for word, *targets in forms]
    assert measure_precision(entries, 90) > 85
