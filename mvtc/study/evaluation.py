"""The one evaluation loop: tune on inner folds, fit, and score the held-out subjects."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mvtc.arrays import Floats, NamedArrays
from mvtc.callbacks import OnProgress, unwatched
from mvtc.features.sources import SourceView
from mvtc.features.views import FC
from mvtc.study.fold_features import raw_view
from mvtc.study.folds import Split, stratified_folds
from mvtc.study.method import EdgeWeights, Explanation, Method, Model
from mvtc.study.samples import Study, Training
from mvtc.study.stopwatch import Stopwatch


@dataclass(frozen=True, eq=False)
class Outcome:
    """What one method learned in one split, and its scores for the split's test subjects."""

    model: Model
    scores: Floats
    variants: dict[str, Floats]
    edges: EdgeWeights | None
    explanation: Explanation | None


@dataclass(frozen=True, eq=False)
class FoldResult:
    """`learned` holds the fitted transformations of features. A refit also keeps the `views` that its methods need."""

    outcomes: dict[str, Outcome]
    seconds: dict[str, float]
    learned: dict[str, NamedArrays]
    views: dict[SourceView, Floats]


def evaluate_split(
    study: Study,
    split: Split,
    methods: Sequence[Method],
    on_progress: OnProgress = unwatched,
    with_details: bool = True,
) -> FoldResult:
    """Run the methods on one split. `on_progress` gets the share done after each step, and may raise to stop."""
    stopwatch, key = Stopwatch(), (split.repeat, split.fold)
    n_inner = study.options.n_inner_folds
    trials: dict[str, Floats] = {}
    if n_inner:
        random = np.random.default_rng([study.options.seed, *key, 2])
        inner_folds = stratified_folds(study.subjects.iloc[split.train], n_inner, random)
        for fold in range(n_inner):
            held_out = inner_folds == fold
            training = study.training(split.train[~held_out], (*key, fold + 1), stopwatch)
            validation = study.sample(split.train[held_out])
            for method in methods:
                with stopwatch.stage(method.label):
                    scores = method.trial(training, validation)
                trials.setdefault(method.name, np.empty((*scores.shape[:-1], len(held_out))))[..., held_out] = scores
                on_progress(fold / (n_inner + 1))

    training, test = study.training(split.train, key, stopwatch), study.sample(split.test)
    outcomes = {}
    for method in methods:
        on_progress(n_inner / (n_inner + 1))
        with stopwatch.stage(method.label):
            model = method.fit(training, trials.get(method.name))
            outcomes[method.name] = Outcome(
                model,
                scores=np.empty(0) if split.is_refit else method.score(training, model, test),
                variants=method.variants(training, model, test) if with_details and not split.is_refit else {},
                edges=method.edge_weights(training, model) if with_details else None,
                explanation=method.explanation(training, model, test) if with_details and split.repeat == 1 else None,
            )
    views = _kept_views(training, methods, outcomes) if split.is_refit else {}
    return FoldResult(outcomes, dict(stopwatch.seconds), training.learned, views)


def _kept_views(
    training: Training, methods: Sequence[Method], outcomes: dict[str, Outcome]
) -> dict[SourceView, Floats]:
    """FC is left out, as the study holds it."""
    views = (wanted for method in methods for wanted in method.kept_views(training, outcomes[method.name].model))
    return {wanted: raw_view(training, training.sample, wanted) for wanted in dict.fromkeys(views) if wanted.view != FC}
