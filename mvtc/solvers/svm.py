"""Support vector machines on ready kernels."""

import numpy as np

from mvtc.arrays import Floats, Ints


def svm_scores(kernel: Floats, y: Ints, across: Floats, cost: float) -> Floats:
    """Train on `kernel`, (n, n), and score the subjects of `across`, (m, n). One class alone is always predicted."""
    from sklearn import config_context
    from sklearn.svm import SVC

    if len(classes := np.unique(y)) < 2:
        return np.full(len(across), float(classes.sum()))
    # These fits are so small that the checks would take most of their time.
    with config_context(assume_finite=True, skip_parameter_validation=True):
        machine = SVC(kernel="precomputed", C=cost, random_state=0).fit(kernel, y)
    return np.asarray(across[:, machine.support_] @ machine.dual_coef_[0] + machine.intercept_[0])
