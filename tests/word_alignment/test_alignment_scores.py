import pytest

from wahei import WaheiError
from wahei.evaluation.alignment import score_word_alignments


def test_score_word_alignments_matches_hand_computation():
    # 4 predicted links and 3 sure ones; 2 predicted links are sure and 1 more is possible.
    scores = score_word_alignments(["0-0 1-2 2-2", "", "0-1"], ["0-0 1p2 1-1", "", "0-1 3?3"])
    assert scores == pytest.approx((75, 200 / 3, 100 * (1 - 5 / 7)))


@pytest.mark.parametrize(
    ("predicted", "gold", "message"),
    [(["0-0"], [], "has 1 lines"), (["0:0"], ["0-0"], "got '0:0'"), ([""], ["0p0"], "no sure links")],
)
def test_score_word_alignments_rejects_invalid_input(predicted, gold, message):
    with pytest.raises(WaheiError, match=message):
        score_word_alignments(predicted, gold)
