"""Candidate generation from links, spelling, vectors, related forms and external models."""

from collections.abc import Iterator

from scipy import sparse

from wahei.dictionary.pair_array import PairArray, select_top_k_per_row
from wahei.induction.evidence import Evidence
from wahei.utils.arrays import Ints


def generate_candidates(evidence: Evidence, frequent_word_count: int) -> PairArray:
    """Return the candidate pairs generated from `evidence`.

    The first `frequent_word_count` source words get more candidates, including related forms.
    """
    return PairArray.from_arrays(_iter_candidate_arrays(evidence, frequent_word_count))


def _iter_candidate_arrays(evidence: Evidence, frequent_word_count: int) -> Iterator[tuple[Ints, Ints]]:
    source, target, links = evidence.source, evidence.target, evidence.links.both
    best_pairs = select_top_k_per_row(links, 5)
    yield best_pairs.pairs
    yield select_top_k_per_row(links[:frequent_word_count], 20).pairs
    yield evidence.transliteration_candidates.pairs
    for predictions in evidence.external_predictions:
        yield predictions.pairs.pairs
    if evidence.space:
        yield evidence.space.neighbors.pairs
        best_pairs = PairArray.from_arrays(
            [best_pairs.pairs, evidence.space.neighbors[evidence.space.ranks < 3].pairs]
        )

    # The translation is often another form of a linked one, or linked only to another form of the source.
    best_pairs = best_pairs[best_pairs.source < frequent_word_count]
    yield best_pairs.source, target.parent_ids[best_pairs.target]
    yield best_pairs.source, target.parent_ids[target.parent_ids[best_pairs.target]]
    source_stems = source.get_prefix_index(5).membership
    yield (
        source_stems[:frequent_word_count] @ _build_top_k_mask(source_stems.T.tocsr() @ links, 8)
    ).nonzero()
    for prefix_length in (4, 6):
        target_stems = target.get_prefix_index(prefix_length).membership
        frequent_forms = _build_top_k_mask(sparse.csr_array(target_stems.T * target.counts), 4)
        yield (_build_top_k_mask(links[:frequent_word_count] @ target_stems, 2) @ frequent_forms).nonzero()

    # The seed translations of related forms. Those of the word itself are excluded (label leakage).
    source_stems = source.get_prefix_index(4).membership
    seeds = (
        source_stems[:frequent_word_count] @ (source_stems.T.tocsr() @ evidence.seed_matrix)
        - evidence.seed_matrix[:frequent_word_count]
    )
    seeds.eliminate_zeros()
    yield select_top_k_per_row(seeds, 8).pairs


def _build_top_k_mask(table: sparse.csr_array, k: int) -> sparse.csr_array:
    return select_top_k_per_row(table, k).to_csr_matrix(table.shape)
