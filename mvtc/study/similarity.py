"""How alike a cohort's groups are, for display."""

from mvtc.arrays import Floats, Ints
from mvtc.cohort import Cohort
from mvtc.features import Connectomes, fit_screen
from mvtc.solvers.sparse import task_similarities


def group_similarities(cohort: Cohort, tasks: Ints, n_screened: int | None) -> Floats:
    """Sparse-MVTC's c, (n_tasks, n_tasks), as a fit on the whole cohort would have it."""
    imaging = Connectomes.of(cohort.scans)
    views = [imaging.fc, imaging.hofc]
    screen = fit_screen(views, cohort.subjects["diagnosis"].to_numpy(), n_screened)
    return task_similarities(screen.transform(views), tasks)
