"""A first dictionary for BS-SDL. From the paper's random one, the blocks are either all off or all on."""

import numpy as np
from scipy.linalg import qr

from mvtc.arrays import Array, Floats, Ints
from mvtc.solvers.ridge import ridge_solution

# Relative to an instance's squared length. Small, so that the direction ignores what varies within a subject.
_RIDGE = 0.1
_TOO_FEW_TO_BE_PURE = 8


def _leading_directions(X: Floats, count: int, random: np.random.Generator, n_passes: int) -> Floats:
    """Up to `count` top right singular vectors, as rows, by randomised subspace iteration."""
    basis = random.standard_normal((X.shape[1], count + 8)).astype(X.dtype)
    for _ in range(n_passes):
        basis = np.linalg.qr(X.T @ (X @ basis)).Q
    scores = X @ basis
    return np.asarray((basis @ np.linalg.eigh(scores.T @ scores).eigenvectors[:, ::-1][:, :count]).T)


def cluster_by_subspace(X: Floats, y: Array, owners: Ints, n_clusters: int, random: np.random.Generator) -> Ints:
    """Spectral clustering of instances by their smallest angles to other subjects' instances."""
    if n_clusters == 1 or len(X) <= n_clusters:
        return np.arange(len(X)) % n_clusters
    # A block that holds one label accepts anything, so the labels' means must not decide the clusters.
    centred = X - np.array([X[y < 0].mean(axis=0), X[y > 0].mean(axis=0)])[(y > 0).astype(int)]
    unit = (centred / (np.linalg.norm(centred, axis=1, keepdims=True) + 1e-30)).astype(np.float32)
    # A subject's own instances are nearly alike, and would only link to each other.
    cosines, is_other = unit @ unit.T, owners[:, None] != owners
    for label in (-1, 1):
        # Centring has left a label's instances slightly opposed, which would also bind them.
        pairs = np.outer(y == label, y == label) & is_other
        if pairs.any():
            cosines[pairs] -= cosines[pairs].mean()
    affinity = cosines**2 * is_other
    n_weak = len(X) - 1 - len(X) // (3 * n_clusters)
    affinity *= affinity >= np.partition(affinity, n_weak, axis=1)[:, [n_weak]]
    affinity += affinity.T + np.float32(1e-3 * affinity.mean() + 1e-20)
    degrees = np.sqrt(affinity.sum(axis=1))
    embedding = _leading_directions(affinity / np.outer(degrees, degrees), n_clusters, random, 8)
    # Pivoted QR finds one typical instance of each cluster (Damle, Minden and Ying).
    left, _, right = np.linalg.svd(embedding[:, qr(embedding, mode="r", pivoting=True)[1][:n_clusters]])
    return np.asarray(np.abs(embedding.T @ (left @ right)).argmax(axis=1))


def first_blocks(
    X: Floats, y: Array, owners: Ints, shape: tuple[int, int], random: np.random.Generator
) -> tuple[Floats, Ints]:
    """Atoms, and each instance's block. A block gets the direction that separates the labels, then its own."""
    n_blocks, n_atoms = shape
    gram = X.T @ X
    direction = ridge_solution(gram, (y - y.mean()) @ X, _RIDGE * np.trace(gram) / len(X) + 1e-30)
    direction /= np.linalg.norm(direction) or 1
    clusters = cluster_by_subspace(X, y, owners, n_blocks, random)
    # A small cluster may hold one label by chance. It joins the largest.
    for cluster in np.argsort(np.bincount(clusters, minlength=n_blocks))[:-1]:
        own = clusters == cluster
        if len(set(y[own])) == 1 and len(set(owners[own])) < _TOO_FEW_TO_BE_PURE:
            clusters[own] = np.bincount(clusters[~own]).argmax()
    rest = X - np.outer(X @ direction, direction)
    atoms = np.zeros((n_blocks, n_atoms, X.shape[1]))
    for block in range(n_blocks):
        members = rest[clusters == block]
        directions = _leading_directions(members, min(n_atoms - 1, len(members)), random, 3)
        atoms[block, : 1 + len(directions)] = [direction, *directions]
    return atoms, clusters
