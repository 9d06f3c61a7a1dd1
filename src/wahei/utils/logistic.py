"""Penalized logistic regression with an upper bound on each probability."""

import numpy as np
from scipy.special import expit

from wahei.utils.arrays import Floats
from wahei.utils.parallel import limit_blas_threads

_SCORING_STEP_COUNT = 12


@limit_blas_threads()
def fit_bounded_logistic(
    table: Floats,
    labels: np.ndarray,
    weights: Floats,
    ceilings: Floats | float,
    penalties: Floats,
    offsets: Floats | float = 0.0,
) -> Floats:
    """Return the coefficients for which `ceilings * expit(offsets + table @ coefficients)` fits `labels`.

    The fit is by Fisher scoring, with row `weights` and the L2 `penalties` of the coefficients.
    """
    coefficients = np.zeros(table.shape[1])
    for _ in range(_SCORING_STEP_COUNT):
        sigmoids = expit(offsets + table @ coefficients)
        probabilities = ceilings * sigmoids
        scales = weights * (1 - sigmoids + 1e-9) / (1 - probabilities + 1e-9)
        gradient = table.T @ (scales * (labels - probabilities)) - penalties * coefficients
        information = (table.T * (scales * probabilities * (1 - sigmoids))) @ table + np.diag(penalties)
        step = np.linalg.solve(information, gradient)
        coefficients += step / max(1, np.abs(step).max())  # a full step overshoots far from the optimum
    return coefficients
