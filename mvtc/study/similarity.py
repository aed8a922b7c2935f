"""How alike a cohort's groups are, for display."""

from mvtc.arrays import Floats, Ints
from mvtc.cohort import Cohort
from mvtc.features import Connectomes, fit_screen
from mvtc.features.views import view_named
from mvtc.solvers.sparse import task_similarities
from mvtc.study.options import SparseOptions


def group_similarities(cohort: Cohort, tasks: Ints, options: SparseOptions) -> Floats:
    """Sparse-MVTC's c, (n_tasks, n_tasks), as a fit on the whole cohort would have it."""
    connectomes = Connectomes.of(cohort.scans)
    views = [view_named(name).of_everyone(connectomes) for name in options.views]
    screen = fit_screen(views, cohort.subjects["diagnosis"].to_numpy(), options.n_screened)
    return task_similarities(screen.transform(views), tasks)
