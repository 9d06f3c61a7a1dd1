"""A t-SNE plot of source words and their top translations, with label placement."""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wahei.evaluation.analysis.tsne import compute_tsne
from wahei.reporting.entries import has_letters
from wahei.reporting.scores import DirectionResult
from wahei.reporting.view_model import ReportModel
from wahei.utils.arrays import Floats

WIDTH, HEIGHT = 1100, 620

_MAX_PAIRS, _MIN_PAIRS = 60, 5
_PERPLEXITY = 20
_FUNCTION_WORD_COUNT = 200  # the most frequent words have no topic, so their positions are uninformative
_MARGIN = np.array([70, 30])
_POINT_RADIUS, _LABEL_GAP, _LINE_HEIGHT, _CHARACTER_WIDTH = 5, 9, 16, 7.4


class LabeledPoint(NamedTuple):
    """A word at its SVG coordinates."""

    word: str
    x: float
    y: float
    label: tuple[float, float] | None  # the label's center, or None if it would overlap


class PointPair(NamedTuple):
    """A source word and its top translation."""

    source: LabeledPoint
    target: LabeledPoint
    is_correct: bool | None  # by the test dictionary, if there is one


def build_embedding_plot(model: ReportModel, result: DirectionResult | None) -> list[PointPair]:
    """Return the plotted pairs of `model`: frequent test words of `result`, or frequent non-seed words."""
    if model.space is None:
        return []
    source, target = model.space.source.vectors, model.space.target.vectors
    is_correct_by_word = _select_words(model, result)
    words = list(is_correct_by_word)[: 2 * _MAX_PAIRS]
    # Each target word is drawn once, for the first source word that it translates.
    pairs: dict[int, tuple[int, str, str]] = {}
    for word, candidates in zip(words, model.translator.translate(words, 1), strict=True):
        if candidates and len(pairs) < _MAX_PAIRS:
            source_id, target_id = source.vocabulary.find(word), target.vocabulary.find(candidates[0].word)
            if source_id is not None and target_id is not None:
                pairs.setdefault(target_id, (source_id, word, candidates[0].word))
    if len(pairs) < _MIN_PAIRS:
        return []
    rows = [
        row
        for target_id, (source_id, _, _) in pairs.items()
        for row in (source.matrix[source_id], target.matrix[target_id])
    ]
    labels = [name for pair in pairs.values() for name in pair[1:]]
    labeled_points = lay_out_labels(labels, _scale_to_canvas(compute_tsne(np.array(rows), _PERPLEXITY)))
    return [
        PointPair(first, second, is_correct_by_word[first.word])
        for first, second in zip(labeled_points[::2], labeled_points[1::2], strict=True)
    ]


def lay_out_labels(words: Sequence[str], points: Floats) -> list[LabeledPoint]:
    """Return `words` at `points`, each label in the first position that overlaps no point or label."""
    boxes = [
        (x - _POINT_RADIUS, y - _POINT_RADIUS, x + _POINT_RADIUS, y + _POINT_RADIUS)
        for x, y in points.tolist()
    ]
    labeled_points = []
    for word, (x, y) in zip(words, points.tolist(), strict=True):
        half_width, half_height = estimate_text_width(word) / 2, _LINE_HEIGHT / 2
        x_offset, y_offset = half_width + _LABEL_GAP, half_height + _LABEL_GAP - 3
        label = None
        for x_direction, y_direction in (
            (1, 0),
            (-1, 0),
            (0, -1),
            (0, 1),
            (1, -0.7),
            (1, 0.7),
            (-1, -0.7),
            (-1, 0.7),
        ):
            center_x, center_y = x + x_direction * x_offset, y + y_direction * y_offset
            left, top, right, bottom = box = (
                center_x - half_width,
                center_y - half_height,
                center_x + half_width,
                center_y + half_height,
            )
            is_inside = left >= 0 and top >= 0 and right <= WIDTH and bottom <= HEIGHT
            if is_inside and not any(
                left < box_right and box_left < right and top < box_bottom and box_top < bottom
                for box_left, box_top, box_right, box_bottom in boxes
            ):
                boxes.append(box)
                label = round(center_x, 1), round(center_y, 1)
                break
        labeled_points.append(LabeledPoint(word, round(x, 1), round(y, 1), label))
    return labeled_points


def estimate_text_width(word: str) -> float:
    """Return the approximate width of `word` in pixels; the exact width depends on the browser's font."""

    def get_relative_width(character: str) -> float:
        if unicodedata.east_asian_width(character) in "WF":
            return 1.8
        return {"Mn": 0, "Mc": 0.7, "Lo": 1.35}.get(unicodedata.category(character), 1)

    return _CHARACTER_WIDTH * sum(map(get_relative_width, word))


def _select_words(model: ReportModel, result: DirectionResult | None) -> dict[str, bool | None]:
    """Return the source words to plot, by priority, each with its correctness in `result` or None."""
    if result:
        order = np.lexsort((result.frequency_ranks, result.frequency_ranks <= _FUNCTION_WORD_COUNT))
        return {result.words[index]: bool(result.ranks[index] == 1) for index in order}
    vocabulary = model.translator.source_words
    seed_ids = {vocabulary.find(word) for word, _ in model.translator.seeds}
    first_id = min(_FUNCTION_WORD_COUNT, len(vocabulary) // 10)
    ids = sorted(range(first_id, len(vocabulary)), key=seed_ids.__contains__)
    return dict.fromkeys(filter(has_letters, map(vocabulary.__getitem__, ids[: 10 * _MAX_PAIRS])))


def _scale_to_canvas(points: Floats) -> Floats:
    extent = np.ptp(points, axis=0)
    fractions = (points - points.min(axis=0)) / np.where(extent > 0, extent, 1)
    return _MARGIN + fractions * (np.array([WIDTH, HEIGHT]) - 2 * _MARGIN)
