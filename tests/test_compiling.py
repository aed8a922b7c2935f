"""The first run after installing compiles the solvers' loops, and later runs load them."""

import os
import subprocess
import sys
from pathlib import Path

BOTH_SOLVERS = """
import numpy as np
import mvtc
from tests.test_dictionary_solver import planted_subspaces

random = np.random.default_rng(0)
X, y = random.standard_normal((60, 80)), np.resize([1, -1], 60)
fit = mvtc.solve_mvtc(X, y, np.arange(60) % 3, [40, 40], [(0.1, 1, 0.1)])
print(fit.weights.tolist())
instances, y, _ = planted_subspaces()
model = mvtc.BlockSparseSDL(n_blocks=3, n_atoms=20, random_state=0).fit(instances, y)
print(model.decision_function(instances).tolist())
"""


def test_freshly_compiled_and_cached_loops_give_the_same_digits(tmp_path):
    def results():
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path), "OPENBLAS_NUM_THREADS": "1"}
        command = [sys.executable, "-c", BOTH_SOLVERS]
        return subprocess.check_output(command, env=environment, cwd=Path(__file__).parents[1]).splitlines()

    fresh = results()
    assert list(tmp_path.rglob("*.nbc"))
    assert [first == second for first, second in zip(fresh, results(), strict=True)] == [True, True]
