"""A random forest for two classes."""

import numpy as np

from mvtc.arrays import Floats, Ints


def forest_scores(
    X: Floats, y: Ints, new: Floats, n_trees: int, max_features: str, random: np.random.Generator
) -> Floats:
    """The trees' mean vote on `new`, from -1 to 1.

    These are scikit-learn's trees, bagged here: on a group of a dozen subjects its forest class spends most of its
    time on bookkeeping. On labels of ±1, squared error chooses the same splits as Gini impurity.
    """
    from sklearn import config_context
    from sklearn.tree import DecisionTreeRegressor

    X, new, targets = np.asfortranarray(X, np.float32), np.ascontiguousarray(new, np.float32), y.astype(float)
    tree = DecisionTreeRegressor(max_features=max_features, random_state=np.random.RandomState(random.integers(2**32)))
    votes = np.zeros(len(new))
    with config_context(assume_finite=True, skip_parameter_validation=True):
        for counts in random.multinomial(len(y), np.full(len(y), 1 / len(y)), n_trees).astype(float):
            votes += tree.fit(X, targets, sample_weight=counts, check_input=False).tree_.predict(new).ravel()
    return votes / n_trees
