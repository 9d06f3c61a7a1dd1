"""Mining names and loanwords (thesis §3.3)."""

from wahei.dictionary.pair_array import PairArray
from wahei.induction.evidence import Evidence
from wahei.induction.ranker import Ranking
from wahei.induction.transliteration_confidence import MIN_TRANSLITERATION_LOG_ODDS

_MIN_CONFIDENCE = 0.5


def mine_transliterations(evidence: Evidence, ranking: Ranking) -> PairArray:
    """Return the confident pairs of `ranking` that `evidence` also scores as transliterations.

    The confidence threshold excludes false cognates, which the spelling score alone would accept.
    """
    confident_pairs = ranking.pool[ranking.confidence >= _MIN_CONFIDENCE]
    return confident_pairs[
        evidence.transliteration_model.score_pairs(*confident_pairs.pairs).whole
        >= MIN_TRANSLITERATION_LOG_ODDS
    ]
