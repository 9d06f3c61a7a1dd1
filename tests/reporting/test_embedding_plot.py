from itertools import combinations

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from wahei.reporting import embedding_plot
from wahei.reporting.scores import score_directions
from wahei.reporting.view_model import ReportModel


@given(st.lists(st.tuples(st.text("amমৈꯃ水", min_size=1, max_size=9), st.floats(0, 150), st.floats(0, 60))))
def test_lay_out_labels_avoids_overlap_and_stays_in_bounds(words):
    labeled_points = embedding_plot.lay_out_labels(
        [word for word, *_ in words], np.array([point for _, *point in words])
    )
    labels = [
        (*dot.label, embedding_plot.estimate_text_width(dot.word) / 2) for dot in labeled_points if dot.label
    ]
    assert all(x - half > -0.1 and y > 7.9 for x, y, half in labels)
    for (x, y, half), (other_x, other_y, other_half) in combinations(labels, 2):
        assert abs(x - other_x) > half + other_half - 0.2 or abs(y - other_y) > 15.8


def test_embedding_plot_pairs_words_with_top_translations(make_space):
    source, target = ([f"{side}{number}" for number in range(8)] for side in "st")
    report_model = ReportModel.from_translator(make_space(source, target))
    test = [*zip(source[:7], target[:7], strict=True), ("s7", "t0")]
    links = embedding_plot.build_embedding_plot(report_model, score_directions(report_model, test)[0])
    assert [(link.source.word, link.target.word, link.is_correct) for link in links] == [
        (f"s{number}", f"t{number}", number < 7) for number in range(8)
    ]
