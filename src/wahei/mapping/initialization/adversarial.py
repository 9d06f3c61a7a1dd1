"""Unsupervised initialization by adversarial training of the map against a discriminator.

In 300 dimensions the training needs tens of thousands of steps and often fails. So it starts on a few
principal axes and doubles their number at each level, with early stopping on the unsupervised criterion.
"""

from dataclasses import dataclass

import numpy as np

from wahei.mapping.inputs import Initialization, MappingInputs
from wahei.mapping.self_learning.matching import Matching
from wahei.mapping.solvers import ProjectionMatrices, compute_polar_factor, solve_procrustes
from wahei.mapping.weighted_pairs import WeightedPairs
from wahei.utils.arrays import Floats, compute_principal_axes, normalize_rows
from wahei.utils.devices import get_torch_device
from wahei.utils.logging import track_progress

_MAX_TRAINING_WORDS = 75_000
_MAX_CRITERION_WORDS = 2000
_INITIAL_AXIS_COUNT = 8
_STEPS_PER_CHECK = 100
_MAX_CHECKS = 30
_MAX_CHECKS_WITHOUT_GAIN = 3
_MIN_GAIN = 1e-3


@dataclass(frozen=True)
class AdversarialInitializer:
    """An initializer that trains an orthogonal map adversarially."""

    hidden_sizes: tuple[int, ...]  # of the discriminator's layers
    discriminator_steps: int  # per update of the map

    def __call__(self, inputs: MappingInputs) -> Initialization:
        """Return the trained map of `inputs`, and the pairs that it induces."""
        source_axes, x = _project_on_principal_axes(inputs.x[:_MAX_TRAINING_WORDS])
        target_axes, z = _project_on_principal_axes(inputs.z[:_MAX_TRAINING_WORDS])
        max_axis_count = min(x.shape[1], z.shape[1])
        levels = sorted(
            {
                min(_INITIAL_AXIS_COUNT << doubling, max_axis_count)
                for doubling in range(max_axis_count.bit_length())
            }
        )
        pairs: WeightedPairs | None = None
        for axis_count in track_progress(levels, "adversarial training", unit="level"):
            source, target = normalize_rows(x[:, :axis_count]), normalize_rows(z[:, :axis_count])
            # Gradient steps cannot reflect an axis, so the previous level's pairs orient the new axes.
            initial_rotation = (
                np.eye(axis_count, dtype=np.float32)
                if pairs is None
                else solve_procrustes(source, target, pairs).source
            )
            rotation, matching = self.train_rotation(source, target, initial_rotation, inputs)
            pairs = matching.get_best_pairs()
        matrix = source_axes[:, :max_axis_count] @ rotation @ target_axes[:, :max_axis_count].T
        return Initialization(matching.get_forward_pairs(), ProjectionMatrices.from_arrays(matrix))

    def train_rotation(
        self, x: Floats, z: Floats, rotation: Floats, inputs: MappingInputs
    ) -> tuple[Floats, Matching]:
        """Return the best map from `x` to `z` by MUSE's criterion, and its matching.

        Training starts from `rotation`. `inputs` supplies the device and the random generator.
        """
        device = get_torch_device(inputs.device)
        from wahei.mapping.initialization.gan import AdversarialTrainer

        def match_words(candidate: Floats) -> Matching:
            return Matching.from_vectors(
                x[:_MAX_CRITERION_WORDS] @ candidate, z[:_MAX_CRITERION_WORDS], inputs.device
            )

        trainer = AdversarialTrainer(
            x, z, rotation, self.hidden_sizes, self.discriminator_steps, inputs.rng, device
        )
        best_matching, checks_without_gain = match_words(rotation), 0
        for _ in range(_MAX_CHECKS):
            candidate = compute_polar_factor(trainer.run_steps(_STEPS_PER_CHECK)).astype(np.float32)
            matching = match_words(candidate)
            gain = matching.compute_forward_similarity(
                _MAX_CRITERION_WORDS
            ) - best_matching.compute_forward_similarity(_MAX_CRITERION_WORDS)
            if gain > 0:
                rotation, best_matching = candidate, matching
            checks_without_gain = 0 if gain >= _MIN_GAIN else checks_without_gain + 1
            if checks_without_gain == _MAX_CHECKS_WITHOUT_GAIN:
                break
        return rotation, best_matching


def _project_on_principal_axes(rows: Floats) -> tuple[Floats, Floats]:
    """Return the principal axes of the normalized `rows`, and the coordinates along them.

    Each axis is oriented so that its skewness is positive, which is rotation invariant.
    """
    rows = normalize_rows(rows)
    axes, _ = compute_principal_axes(rows)
    coordinates = (rows - rows.mean(axis=0)) @ axes
    signs = np.where(np.einsum("ij,ij,ij->j", *[coordinates] * 3) < 0, -1, 1).astype(np.float32)
    return axes * signs, coordinates * signs
