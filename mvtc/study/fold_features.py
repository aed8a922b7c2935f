"""Features for any subjects, by transformations that are fitted on the training subjects alone."""

import numpy as np

from mvtc.arrays import Floats
from mvtc.features import Screen, fit_screen
from mvtc.features.confounds import covariate_matrix
from mvtc.study.groups import scoring_shares
from mvtc.study.samples import Sample, Training, shared


@shared
def _reference(training: Training, name: str) -> Floats:
    return training.sample.connectomes.reference(name, training.sample.rows)


@shared
def _tangent_view(training: Training, sample: Sample, name: str) -> Floats:
    with training.stopwatch.stage("Tangent views"):
        return sample.connectomes.tangent(name, sample.rows, _reference(training, name))


def raw_view(training: Training, sample: Sample, name: str) -> Floats:
    if (ready := sample.ready(name)) is not None:
        return ready
    if name in ("fc", "hofc"):
        return (sample.connectomes.fc if name == "fc" else sample.connectomes.hofc)[sample.rows]
    return _tangent_view(training, sample, name)


@shared
def _confound_effects(training: Training, name: str) -> Floats:
    known = training.sample.subjects
    design = covariate_matrix(known, known, training.options.remove)
    return np.asarray(np.linalg.pinv(design, rcond=1e-8).astype(np.float32) @ raw_view(training, training.sample, name))


def view(training: Training, sample: Sample, name: str) -> Floats:
    """One view of a sample, (n_subjects, n_edges), less the effects that the options remove.

    Views are large, so only what is slow to compute is remembered.
    """
    values = raw_view(training, sample, name)
    if not training.options.remove:
        return values
    design = covariate_matrix(training.sample.subjects, sample.subjects, training.options.remove)
    return np.asarray(values - design.astype(np.float32) @ _confound_effects(training, name))


def screened_views(training: Training) -> tuple[str, ...]:
    return training.options.sparse.views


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


@shared
def view_kernels(training: Training, sample: Sample) -> Floats:
    """Each screened view's inner products with the training subjects, (n_views, n_subjects, n_training)."""
    new, known = (split_views(training, screened(training, who)) for who in (sample, training.sample))
    return np.array([rows @ others.T for rows, others in zip(new, known, strict=True)])


def split_views(training: Training, X: Floats) -> list[Floats]:
    return np.split(X, np.cumsum(screen(training).view_sizes)[:-1], axis=1)
