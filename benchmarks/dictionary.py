"""BS-SDL at the paper's size, on synthetic data."""

import numpy as np
from sklearn.decomposition import DictionaryLearning

from benchmarks.common import seconds
from mvtc import BlockSparseSDL
from mvtc.arrays import Floats, Ints


def paper_sized(n_subjects: int, n_features: int = 1000) -> tuple[Floats, Ints]:
    """Synthetic subjects of three kinds, each with 11 instances that share most of their variance."""
    random = np.random.default_rng(0)
    y, spectrum = np.resize([1, -1], n_subjects), np.arange(1, 201) ** -0.5
    bases = random.standard_normal((3, 200, n_features))
    codes = spectrum * (
        random.standard_normal((n_subjects, 1, 200)) + 0.5 * random.standard_normal((n_subjects, 11, 200))
    )
    X = np.array([own @ bases[subject % 3] for subject, own in enumerate(codes)])
    return X + 0.15 * y[:, None, None] * random.standard_normal(n_features) + random.standard_normal(X.shape), y


def against_scikit_learn() -> tuple[float, float]:
    """Seconds for our fit to its default tolerance, and for as many iterations of DictionaryLearning."""
    X, y = paper_sized(103)
    model = BlockSparseSDL().fit(X, y)
    # Scaled so that its default penalty leaves about as many zero loadings as ours.
    rows = X.reshape(-1, X.shape[2]) / np.linalg.norm(X, axis=2).mean() * 30
    peer = DictionaryLearning(60, fit_algorithm="cd", max_iter=model.n_iter_, tol=0, random_state=0)
    return seconds(lambda: model.fit(X, y), 3), seconds(lambda: peer.fit(rows))
