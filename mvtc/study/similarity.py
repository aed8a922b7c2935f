"""How alike a cohort's groups are, for display."""

import numpy as np

from mvtc.arrays import Floats
from mvtc.solvers.sparse import task_similarities
from mvtc.study.fold_features import screened
from mvtc.study.samples import Study


def group_similarities(study: Study) -> Floats:
    """Sparse-MVTC's c, (n_groups, n_groups), as a fit on everyone has it: in its views, after its corrections."""
    everyone = study.training(np.arange(len(study.subjects)), (0, 0))
    return task_similarities(screened(everyone, everyone.sample), everyone.tasks)
