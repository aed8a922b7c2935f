"""Logarithms of whitened covariances by matrix products, which are faster than an eigendecomposition.

With Z = (A - c)/(A + c), log A = log c + 2 artanh Z. Z's eigenvalues lie within ±1 however ill-conditioned A is, so a
short polynomial in Z² gives the logarithm to single precision.
"""

from functools import cache

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial
from scipy.linalg.blas import strsm
from scipy.linalg.lapack import spotrf

from mvtc.arrays import Array, Floats

# The geometric middle of a whitened connectome's eigenvalues.
_CENTRE = 1.3
# The polynomial is in blocks of three powers. This many blocks reach eigenvalues this factor from the centre, with an
# error of about 1e-4.
_REACH = {2: 11, 4: 40}


@cache
def _polynomial(n_blocks: int) -> tuple[float, Floats]:
    """The largest eigenvalue of Z² in reach, and 2 artanh(Z)/Z in powers of Z² mapped onto ±1."""
    top = ((_REACH[n_blocks] - 1) / (_REACH[n_blocks] + 1)) ** 2
    fitted = Chebyshev.interpolate(lambda y: 2 * np.arctanh(np.sqrt(y)) / np.sqrt(y), 3 * n_blocks, [0, top])
    return top, fitted.convert(kind=Polynomial, domain=[0, top]).coef.astype(np.float32)


def _add_to_diagonals(matrices: Floats, value: float) -> Floats:
    np.einsum("nii->ni", matrices)[:] += value
    return matrices


def whitened_logs(covariances: Floats, root: Floats, is_shrunk: bool) -> tuple[Floats, Array]:
    """log(root⁻¹ C root⁻¹) for covariances (n, n_regions, n_regions).

    Also returns which of them were in reach, (n,); the others' values mean nothing.
    """
    n_blocks = 2 if is_shrunk else 4
    top, coefficients = _polynomial(n_blocks)
    in_reach = np.empty(len(covariances), bool)
    # Z = 1 - GG', where G = √(2c) root U⁻¹ and U'U = C + c root². LAPACK sees each matrix transposed.
    G = covariances + _CENTRE * (root @ root)
    for number, matrix in enumerate(G):
        factor, fault = spotrf(matrix.T, overwrite_a=True, clean=False)
        matrix[:], in_reach[number] = strsm(np.sqrt(2 * _CENTRE), factor, root.T, trans_a=True).T, not fault
    G[~in_reach] = 0
    minus_Z = _add_to_diagonals(G @ G.mT, -1)

    powers = np.empty((3, *G.shape), np.float32)
    X = np.matmul(minus_Z, minus_Z.mT, out=powers[0])
    X *= 2 / top
    _add_to_diagonals(X, -1)
    in_reach &= [not spotrf(gap.T, overwrite_a=True, clean=False)[1] for gap in _add_to_diagonals(-X, 1)]
    X[~in_reach] = 0
    np.matmul(X, np.matmul(X, X.mT, out=powers[1]), out=powers[2])
    # Paterson and Stockmeyer's scheme: Horner's rule in the third power.
    *blocks, total = (-coefficients[1:].reshape(n_blocks, 3) @ powers.reshape(3, -1)).reshape(n_blocks, *G.shape)
    for block in reversed(blocks):
        block += total @ powers[2]
        total = block
    return _add_to_diagonals(_add_to_diagonals(total, -coefficients[0]) @ minus_Z, np.log(_CENTRE)), in_reach
