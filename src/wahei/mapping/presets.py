"""The table of mapping methods. Each preset combines the components that `fit_mapping` runs."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from wahei.mapping.averaging import average_mutual_neighbors
from wahei.mapping.contrastive.settings import MaceSettings
from wahei.mapping.initialization.adversarial import AdversarialInitializer
from wahei.mapping.initialization.seeds import (
    initialize_from_identical_strings,
    initialize_from_numerals,
    initialize_from_seeds,
)
from wahei.mapping.initialization.similarity import initialize_from_similarity_profiles
from wahei.mapping.inputs import Initialization, MappingInputs
from wahei.mapping.self_learning.deterministic import Learner, run_refinement, run_self_learning
from wahei.mapping.self_learning.stochastic import STOCHASTIC_LEARNER, Level, StochasticSelfLearner
from wahei.mapping.solvers import (
    ProjectionMatrices,
    Solver,
    solve_least_squares,
    solve_procrustes,
    solve_vecmap,
)
from wahei.utils.arrays import Floats
from wahei.utils.errors import import_extra
from wahei.vectors.normalization import ITERATIVE, UNIT_CENTER, UNIT_CENTER_UNIT, NormalizationStep

Tuner = Callable[[MappingInputs, ProjectionMatrices], ProjectionMatrices]


@dataclass(frozen=True)
class Preset:
    """The components of one mapping method."""

    normalization: tuple[NormalizationStep, ...]
    initializer: Callable[[MappingInputs], Initialization]
    solver: Solver | None  # fits the final map; None keeps the initializer's matrices
    learner: Learner | None = None  # self-learning, with an orthogonal map in each iteration
    tuner: Tuner | None = None  # fine-tunes the solved matrices
    postprocessor: Callable[[Floats, Floats, str], None] | None = None  # moves mapped vectors in place
    final_normalization: tuple[NormalizationStep, ...] = ("unit",)

    @property
    def takes_seeds(self) -> bool:
        """Whether the method is initialized from a seed dictionary."""
        return self.initializer is initialize_from_seeds

    @property
    def takes_ridge(self) -> bool:
        """Whether the method has an orthogonal or least-squares step that ridge regression can replace."""
        return self.learner is not None or self.solver not in (solve_vecmap, None)


def create_mace_preset(settings: MaceSettings) -> Preset:
    """Return the MACE preset: two self-learning iterations, then contrastive tuning with `settings`."""
    learner = StochasticSelfLearner((Level(20_000, None, 1, 2),))
    tuner = partial(_tune_mace, settings=settings)
    return Preset(UNIT_CENTER_UNIT, initialize_from_seeds, solve_vecmap, learner, tuner)


# The tuners import PyTorch only when they run.
def _tune_mace(
    inputs: MappingInputs, matrices: ProjectionMatrices, settings: MaceSettings
) -> ProjectionMatrices:
    import_extra("torch", "neural")
    from wahei.mapping.contrastive.mace import tune_mace

    return tune_mace(inputs, matrices, settings)


def _tune_li(inputs: MappingInputs, matrices: ProjectionMatrices) -> ProjectionMatrices:
    import_extra("torch", "neural")
    from wahei.mapping.contrastive.li import tune_li

    return tune_li(inputs, matrices)


_UNSUPERVISED = Preset(
    UNIT_CENTER_UNIT, initialize_from_similarity_profiles, solve_vecmap, STOCHASTIC_LEARNER
)
_MUSE_INITIALIZER = AdversarialInitializer((256, 256), 5)

PRESETS = {
    "regression": Preset((), initialize_from_seeds, solve_least_squares),
    "procrustes": Preset(UNIT_CENTER, initialize_from_seeds, solve_procrustes),
    "self-learning": Preset(UNIT_CENTER, initialize_from_seeds, solve_procrustes, run_self_learning),
    "numerals": Preset(UNIT_CENTER, initialize_from_numerals, solve_procrustes, run_self_learning),
    "iternorm-muse": Preset(ITERATIVE, initialize_from_seeds, solve_procrustes, run_refinement),
    "iternorm-vecmap": Preset(ITERATIVE, initialize_from_seeds, solve_procrustes, run_self_learning),
    "vecmap-supervised": Preset(UNIT_CENTER_UNIT, initialize_from_seeds, solve_vecmap),
    "vecmap-semi-supervised": replace(_UNSUPERVISED, initializer=initialize_from_seeds),
    "vecmap-identical": replace(_UNSUPERVISED, initializer=initialize_from_identical_strings),
    "vecmap-unsupervised": _UNSUPERVISED,
    "midway": replace(
        _UNSUPERVISED, postprocessor=average_mutual_neighbors, final_normalization=UNIT_CENTER_UNIT
    ),
    "adversarial": Preset(UNIT_CENTER_UNIT, AdversarialInitializer((500,), 3), None),
    "muse": Preset((), _MUSE_INITIALIZER, solve_procrustes, run_refinement),
    "muse-iternorm": Preset(ITERATIVE, _MUSE_INITIALIZER, solve_procrustes, run_refinement),
    "contrastive": Preset(("unit",), initialize_from_seeds, solve_vecmap, tuner=_tune_li),
    "mace": create_mace_preset(MaceSettings()),
}
