"""Features for any subjects, by transformations that are fitted on the training subjects alone."""

from mvtc.arrays import Floats
from mvtc.features import Screen, fit_screen
from mvtc.features.tangent import tangent_edges, tangent_whitener
from mvtc.study.groups import scoring_shares
from mvtc.study.samples import Sample, Training, shared


@shared
def _whitener(training: Training) -> Floats:
    logs = training.sample.connectomes.log_covariances
    return tangent_whitener(logs[row] for row in training.sample.rows)


@shared
def view(training: Training, sample: Sample, name: str) -> Floats:
    """One view of a sample, (n_subjects, n_edges)."""
    if name == "tangent":
        with training.stopwatch.stage("Tangent view"):
            return tangent_edges(sample.connectomes.covariances(sample.rows), _whitener(training))
    return (sample.connectomes.fc if name == "fc" else sample.connectomes.hofc)[sample.rows]


def screened_views(training: Training) -> tuple[str, ...]:
    return ("fc", "hofc")


@shared
def screen(training: Training) -> Screen:
    with training.stopwatch.stage("Screening"):
        views = [view(training, training.sample, name) for name in screened_views(training)]
        return fit_screen(views, training.y, training.options.sparse.n_screened)


@shared
def screened(training: Training, sample: Sample) -> Floats:
    """Z-scores of the features that passed the screen, (n_subjects, n_kept)."""
    return screen(training).transform([view(training, sample, name) for name in screened_views(training)])


@shared
def task_shares(training: Training, sample: Sample) -> Floats:
    """Which tasks score each subject, (n_subjects, n_tasks)."""
    return scoring_shares(training.groups, training.trained_groups, sample.subjects)
