"""Support vector machines on ready kernels."""

import numpy as np

from mvtc.arrays import Floats, Ints


def fit_svm(kernel: Floats, y: Ints, cost: float) -> tuple[Floats, float]:
    """Each subject's dual weight and the intercept, for a kernel (n, n). One class alone is always predicted."""
    from sklearn import config_context
    from sklearn.svm import SVC

    duals, classes = np.zeros(len(y)), np.unique(y)
    if len(classes) < 2:
        return duals, float(classes.sum())
    # These fits are so small that the checks would take most of their time.
    with config_context(assume_finite=True, skip_parameter_validation=True):
        machine = SVC(kernel="precomputed", C=cost, random_state=0).fit(kernel, y)
    duals[machine.support_] = machine.dual_coef_[0]
    return duals, float(machine.intercept_[0])
