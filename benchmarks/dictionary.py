"""A BS-SDL fit at the paper's size against scikit-learn's dictionary learning, on one thread and synthetic data.

Usage: python -m benchmarks.dictionary
"""

import numpy as np
from sklearn.decomposition import DictionaryLearning
from threadpoolctl import threadpool_limits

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


def main() -> None:
    X, y = paper_sized(103)
    model = BlockSparseSDL().fit(X, y)
    ours = seconds(lambda: model.fit(X, y), 3)
    # At its default penalty, instances of this length give scikit-learn's codes about as many zeros as ours.
    rows = X.reshape(-1, X.shape[2]) / np.linalg.norm(X, axis=2).mean() * 30
    peer = DictionaryLearning(60, fit_algorithm="cd", max_iter=model.n_iter_, tol=0, random_state=0)
    theirs = seconds(lambda: peer.fit(rows))
    zeros = (model.loadings_ == 0).mean(), (peer.set_params(transform_algorithm="lasso_cd").transform(rows) == 0).mean()
    print(f"{model.n_iter_} iterations: BS-SDL {ours:.2f} s with its reduction, scikit-learn {theirs:.2f} s")
    print(f"{theirs / ours:.1f} times faster; zero loadings {zeros[0]:.0%} and {zeros[1]:.0%}")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
