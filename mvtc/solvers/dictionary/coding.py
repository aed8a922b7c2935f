"""BS-SDL's coding step: descent on the energy (1), hinge included, one block at a time.

In the eigenbasis of a block's Gram matrix, every stationary point lies on a curve with one parameter, the ratio s of
the block's norm to its penalty. So a block is solved by a search along that curve; docs/dictionary.md derives it.
"""

from typing import NamedTuple

import numpy as np

from mvtc.arrays import Array, Floats
from mvtc.compiling import compiled

_SMALLEST_RATIO, _LARGEST_RATIO = 1e-9, 1e9
# A sweep that lowers the energy by less has stalled. Energies are of the order of 1.
_STALL = 1e-8


class Blocks(NamedTuple):
    """The model in each block's eigenbasis. `gram` is (n_atoms_in_all,) * 2, `weights` (n_blocks, n_atoms)."""

    gram: Floats
    weights: Floats
    intercepts: Floats
    lambda_g: float
    lambda_d: float


@compiled
def _penalty(blocks: Blocks, block: int, code: Array, y: float) -> tuple[float, float]:
    """A block's norm, and the price of each unit of it."""
    squares, output = 0.0, blocks.intercepts[block]
    for k in range(len(code)):
        squares += code[k] * code[k]
        output += blocks.weights[block, k] * code[k]
    return np.sqrt(squares), blocks.lambda_g + blocks.lambda_d * max(0.0, 1 - y * output)


@compiled
def _curve_point(blocks: Blocks, block: int, spectrum: Array, pull: Array, y: float, ratio: float, code: Array) -> None:
    """The code at this ratio: a ridge solution, pushed along the classifier as far as the hinge pays for."""
    weights = blocks.weights[block]
    uu = uv = vv = wu = wv = 0.0
    for k in range(len(code)):
        code[k] = gain = ratio / (2 * spectrum[k] * ratio + 1)
        u, v = 2 * pull[k] * gain, y * weights[k] * gain
        uu, uv, vv, wu, wv = uu + u * u, uv + u * v, vv + v * v, wu + weights[k] * u, wv + y * weights[k] * v
    push, price = 0.0, blocks.lambda_d**2
    if wv > 0 and price > 0:
        push = max(0.0, 1 - y * (wu + blocks.intercepts[block])) / wv
        # Short of the margin, the push is λ_D times the norm that it leads to.
        discriminant = (price * uv) ** 2 + (1 - price * vv) * price * uu
        if discriminant >= 0 and np.sqrt(discriminant) > price * uv:
            push = min(push, price * uu / (np.sqrt(discriminant) - price * uv))
    for k in range(len(code)):
        code[k] *= 2 * pull[k] + push * y * weights[k]


@compiled
def _block_energy(spectrum: Array, pull: Array, code: Array) -> float:
    energy = 0.0
    for k in range(len(code)):
        energy += (spectrum[k] * code[k] - 2 * pull[k]) * code[k]
    return energy


@compiled
def _search(
    blocks: Blocks,
    block: int,
    spectrum: Array,
    pull: Array,
    y: float,
    ratio: float,
    least: float,
    best: Array,
    trial: Array,
) -> float:
    """Safeguarded secant steps from `ratio`. `best` takes any code whose energy is below `least`, which is returned."""
    low, high, last_ratio, last_error = 0.0, 2 * _LARGEST_RATIO, 0.0, 0.0
    for step in range(40):
        _curve_point(blocks, block, spectrum, pull, y, ratio, trial)
        norm, price = _penalty(blocks, block, trial, y)
        energy = _block_energy(spectrum, pull, trial) + norm * price
        if energy < least:
            least = energy
            for k in range(len(best)):
                best[k] = trial[k]
        error = price * ratio / (norm + 1e-150) - 1
        low, high = (ratio, high) if error < 0 else (low, ratio)
        if abs(error) < 1e-7 or high <= _SMALLEST_RATIO or low >= _LARGEST_RATIO:
            break
        if step and error != last_error:
            proposal = ratio - error * (ratio - last_ratio) / (error - last_error)
        else:
            proposal = ratio / max(error + 1, 1e-9)
        if not low < proposal < high:
            proposal = np.sqrt(low * high) if low > 0 else high / (8 if high > 0.05 else 1e9)
        last_ratio, last_error, ratio = ratio, error, min(max(proposal, _SMALLEST_RATIO), _LARGEST_RATIO)
    return least


@compiled
def _descend(
    blocks: Blocks, projection: Array, y: float, code: Array, first: int, n_sweeps: int, is_wide: bool, work: Array
) -> float:
    """Sweep over the blocks, beginning with `first`, until the energy stalls. Returns it, less |x|²."""
    n_blocks, n_atoms = blocks.weights.shape
    spectrum, pull, trial = work[0], work[1], work[2]
    is_stalled = False
    for sweep in range(n_sweeps):
        gained = 0.0
        for turn in range(n_blocks):
            block = (first + turn) % n_blocks
            start = block * n_atoms
            own = code[start : start + n_atoms]
            for k in range(n_atoms):
                explained = 0.0
                for j in range(len(code)):
                    explained += blocks.gram[start + k, j] * code[j]
                spectrum[k] = max(blocks.gram[start + k, start + k], 0.0)
                pull[k] = projection[start + k] - explained + spectrum[k] * own[k]
            norm, price = _penalty(blocks, block, own, y)
            least = before = _block_energy(spectrum, pull, own) + norm * price
            if least >= 0:
                least = 0.0
                for k in range(n_atoms):
                    own[k] = 0
            ratio = min(norm / (price + 1e-150), _LARGEST_RATIO) if norm > 0 else 10.0
            least = _search(blocks, block, spectrum, pull, y, ratio, least, own, trial)
            if is_wide and (is_stalled or not sweep):
                # The energy is not convex: a second minimum may lie nearer to zero, or further from it.
                least = _search(blocks, block, spectrum, pull, y, 1e-3, least, own, trial)
                least = _search(blocks, block, spectrum, pull, y, 100.0, least, own, trial)
            gained += before - least
        if gained < _STALL and (is_stalled or not is_wide):
            break
        is_stalled = gained < _STALL
    energy = 0.0
    for k in range(len(code)):
        explained = 0.0
        for j in range(len(code)):
            explained += blocks.gram[k, j] * code[j]
        energy += (explained - 2 * projection[k]) * code[k]
    for block in range(n_blocks):
        norm, price = _penalty(blocks, block, code[block * n_atoms : (block + 1) * n_atoms], y)
        energy += norm * price
    return energy


@compiled
def _code_all(blocks: Blocks, projections: Array, y: Array, codes: Array, n_sweeps: int, n_restarts: int) -> Array:
    energies = np.empty(len(codes))
    work, fresh = np.empty((3, blocks.weights.shape[1])), np.empty(codes.shape[1])
    for i in range(len(codes)):
        for start in range(n_restarts + 1):
            for k in range(len(fresh)):
                fresh[k] = 0 if start else codes[i, k]
            energy = _descend(blocks, projections[i], y[i], fresh, start, n_sweeps, n_restarts > 0, work)
            if not start or energy < energies[i]:
                energies[i] = energy
                for k in range(len(fresh)):
                    codes[i, k] = fresh[k]
    return energies


class Dictionary(NamedTuple):
    """atoms (n_blocks, n_atoms, n_dimensions); weights (n_blocks, n_atoms); intercepts (n_blocks,)."""

    atoms: Floats
    weights: Floats
    intercepts: Floats


def encode(
    X: Floats,
    y: Array,
    dictionary: Dictionary,
    lambda_g: float,
    lambda_d: float,
    start: Floats | None = None,
    n_sweeps: int = 500,
) -> tuple[Floats, Floats]:
    """Loadings (n_instances, n_blocks, n_atoms) under the labels y, and each instance's energy (1).

    With `start`, they descend from those loadings. Without, each block has a turn at going first from zero,
    and the best result is kept.
    """
    atoms = dictionary.atoms
    n_blocks, n_atoms, _ = atoms.shape
    rotations = np.linalg.eigh(atoms @ atoms.mT).eigenvectors
    rotated = (rotations.mT @ atoms).reshape(n_blocks * n_atoms, -1)
    weights = np.einsum("ba,bak->bk", dictionary.weights, rotations, order="C")
    blocks = Blocks(rotated @ rotated.T, weights, dictionary.intercepts, float(lambda_g), float(lambda_d))
    codes = np.zeros((len(X), n_blocks, n_atoms))
    if start is not None:
        codes[:] = (start.swapaxes(0, 1) @ rotations).swapaxes(0, 1)
    n_restarts = max(n_blocks - 1, 1) if start is None else 0
    energies = _code_all(blocks, X @ rotated.T, y.astype(np.float64), codes.reshape(len(X), -1), n_sweeps, n_restarts)
    return (codes.swapaxes(0, 1) @ rotations.mT).swapaxes(0, 1), energies + np.einsum("ij,ij->i", X, X)
