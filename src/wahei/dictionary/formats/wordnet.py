"""Word pairs from two wordnets that share their synsets, as those of the Open Multilingual Wordnet do."""

from collections import defaultdict
from itertools import product

from wahei.dictionary.pairs import Dictionary
from wahei.io.text_files import FilePath, read_lines
from wahei.utils.errors import WaheiError


def read_wordnet_pairs(source: FilePath, target: FilePath) -> Dictionary:
    """Return the sorted word pairs that share a synset in the wordnet files `source` and `target`."""
    source_synsets, target_synsets = _read_synsets(source), _read_synsets(target)
    shared_ids = source_synsets.keys() & target_synsets.keys()
    if not shared_ids:
        raise WaheiError(f"{source} and {target} share no synset")
    return sorted(
        {
            pair
            for synset_id in shared_ids
            for pair in product(source_synsets[synset_id], target_synsets[synset_id])
        }
    )


def _read_synsets(path: FilePath) -> dict[str, list[str]]:
    """Return the lemmas of each synset, from lines such as `00001740-n<TAB>ita:lemma<TAB>entità`."""
    synsets = defaultdict(list)
    for line in read_lines(path):
        cells = [cell.strip() for cell in line.split("\t")]
        if len(cells) >= 3 and cells[1].rpartition(":")[2] == "lemma" and not line.startswith("#"):
            synsets[cells[0]].append(cells[2])
    if not synsets:
        raise WaheiError(
            f"{path} is not a wordnet file: expected a synset, `lemma` and a word, with tabs between"
        )
    return synsets
