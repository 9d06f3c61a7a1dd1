"""Synchronization of subtitles that were timed for different releases of a film."""

import numpy as np
from numpy.typing import NDArray

Times = NDArray[np.float64]  # one row per cue: start and end, in milliseconds

_FRAME_RATE_RATIOS = (1, 25 / 23.976, 23.976 / 25)
_STEP_MS = 100
_MAX_OFFSET_STEPS = 1800
_TOLERANCE_STEPS = 10
_OFFSET_CHANGE_PENALTY = 6.0  # a cue scores at most 2
_PENALTY_PER_STEP, _MAX_OFFSET_PENALTY = 0.005, 0.15  # per cue, in favor of small offsets
_SYNCHRONIZED_SCORE = 1.5  # the mean score of cues that need no correction
_MIN_SCORE_RATIO = 1.05
_MAX_CUE_COUNT = 20_000
_MAX_TIME_MS = 24 * 3_600_000


def synchronize_times(times: Times, reference: Times) -> Times:
    """Return `times` mapped onto the timeline of `reference`, or unchanged if no mapping improves the score.

    The mapping is a frame rate ratio and a piecewise constant offset, which covers delays and cut scenes.
    A cue scores by the distance of its start and end from the nearest start and end in `reference`.
    """
    if not len(times) or len(times) > _MAX_CUE_COUNT or max(times.max(), reference.max()) > _MAX_TIME_MS:
        return times
    step_count = int(max(times.max(), reference.max()) * max(_FRAME_RATE_RATIOS) / _STEP_MS) + 2
    grid = np.arange(-_MAX_OFFSET_STEPS, step_count + _MAX_OFFSET_STEPS)
    proximities = [_compute_proximity(grid, np.sort(boundaries) / _STEP_MS) for boundaries in reference.T]
    steps = _to_steps(times) + _MAX_OFFSET_STEPS
    unshifted_score = float(proximities[0][steps[:, 0]].sum() + proximities[1][steps[:, 1]].sum())
    if unshifted_score >= _SYNCHRONIZED_SCORE * len(times):
        return times
    best_score, best_times = _MIN_SCORE_RATIO * unshifted_score, times
    for ratio in _FRAME_RATE_RATIOS:
        score, offsets = _find_offsets(_to_steps(times * ratio), *proximities)
        if score > best_score:
            best_score, best_times = score, times * ratio + offsets[:, None] * _STEP_MS
    return best_times


def _to_steps(times: Times) -> NDArray[np.intp]:
    return np.rint(times.clip(0) / _STEP_MS).astype(np.intp)


def _compute_proximity(grid: NDArray[np.intp], boundaries: Times) -> Times:
    """Return each `grid` point's proximity to the sorted `boundaries`, from 1 down to 0 at the tolerance."""
    following = np.searchsorted(boundaries, grid)
    distances = [abs(grid - boundaries.take(indices, mode="clip")) for indices in (following - 1, following)]
    return (1 - np.minimum(*distances) / _TOLERANCE_STEPS).clip(0)


def _find_offsets(
    steps: NDArray[np.intp], start_proximity: Times, end_proximity: Times
) -> tuple[float, NDArray[np.intp]]:
    """Return the best total score and each cue's offset in steps, by the Viterbi algorithm."""
    offset_count = 2 * _MAX_OFFSET_STEPS + 1
    scores = np.full(offset_count, -_OFFSET_CHANGE_PENALTY)
    penalties = (abs(np.arange(offset_count) - _MAX_OFFSET_STEPS) * _PENALTY_PER_STEP).clip(
        max=_MAX_OFFSET_PENALTY
    )
    backpointers = []
    for start, end in steps.tolist():
        best = int(scores.argmax())
        changed_score = scores[best] - _OFFSET_CHANGE_PENALTY
        backpointers.append((best, scores < changed_score))
        scores = np.maximum(scores, changed_score) - penalties
        scores += start_proximity[start : start + offset_count] + end_proximity[end : end + offset_count]
    offsets = [int(scores.argmax())]
    for best, has_changed in reversed(backpointers[1:]):
        offsets.append(best if has_changed[offsets[-1]] else offsets[-1])
    return scores.max(), np.array(offsets[::-1]) - _MAX_OFFSET_STEPS
