"""Sparse-MVTC-E, and the two simpler ways of combining the same fits."""

from abc import abstractmethod
from dataclasses import fields
from itertools import product

import numpy as np

from mvtc.arrays import Floats, Ints
from mvtc.features import Screen
from mvtc.solvers.sparse import Penalty, Problem, Solution, solve_path
from mvtc.solvers.sparse.ensemble import bootstrap_counts, choose_central_tasks, combine, ensemble_shares, member_scores
from mvtc.study.fold_features import screen, screened, screened_views, task_shares, view
from mvtc.study.method import Contributions, EdgeWeights, Method, Model, best_candidate
from mvtc.study.samples import Sample, Training, shared


@shared
def sparse_problem(training: Training) -> Problem:
    X = screened(training, training.sample)
    return Problem.checked(X, training.y, training.tasks, screen(training).view_sizes)


def _centrals(training: Training) -> Ints:
    return choose_central_tasks(training.tasks, training.options.sparse.n_central)


def _solve(training: Training, penalty: Penalty) -> Solution:
    return next(solve_path(sparse_problem(training), [penalty], _centrals(training)))[1]


_members = shared(_solve)


@shared
def _grid_scores(training: Training, validation: Sample) -> Floats:
    """(n_penalties, n_groups, n_subjects), by central group. One that is not central here gets the others' mean."""
    grid, centrals = [Penalty(*row) for row in training.options.sparse.grid()], _centrals(training)
    X, shares = screened(training, validation), task_shares(training, validation)
    scores = np.empty((len(grid), len(training.groups), len(X)))
    for index, solution in solve_path(sparse_problem(training), grid, centrals):
        members = member_scores(X, shares, solution.weights)
        scores[index] = members.mean(axis=0)
        scores[index, training.trained_groups[centrals]] = members
    return scores


class SparseMethod(Method):
    @abstractmethod
    def shares(self, training: Training, errors: Floats, counts: Floats) -> Floats:
        """Each task's weights on the central tasks' classifiers, (n_tasks, n_central)."""

    def trial(self, training: Training, validation: Sample) -> Floats:
        return _grid_scores(training, validation)

    def fit(self, training: Training, trials: Floats | None) -> Model:
        options = training.options.sparse
        if trials is None:
            penalty = Penalty(options.gamma, options.eta, options.theta)
            return self.fit_at(training, penalty, _members(training, penalty))
        central_groups = training.trained_groups[_centrals(training)]
        best, inner_auc = best_candidate(training.y, trials[:, central_groups].mean(axis=1))
        penalty = Penalty(*options.grid()[best])
        model = self.fit_at(training, penalty, _members(training, penalty), trials[best, central_groups])
        return model | {"inner_auc": inner_auc}

    def fit_at(
        self, training: Training, penalty: Penalty, members: Solution | None = None, held_out: Floats | None = None
    ) -> Model:
        """Without `held_out` scores, the members are weighed on a bootstrap sample of the training subjects."""
        members = members or _solve(training, penalty)
        if held_out is None:
            X = screened(training, training.sample)
            scores = member_scores(X, task_shares(training, training.sample), members.weights)
            counts = bootstrap_counts(training.tasks, training.random())
        else:
            scores, counts = held_out, np.ones(len(training.y))
        shares = self.shares(training, scores - training.y, counts)
        kept = screen(training)
        return {
            "penalty": np.array(penalty),
            "central_groups": training.trained_groups[_centrals(training)],
            "shares": shares,
            "weights": combine(shares, members.weights).astype(np.float32),
            **vars(kept),
            "gap": members.gap,
            "n_iterations": members.n_iterations,
            "converged": members.converged,
        }

    def score(self, training: Training, model: Model, sample: Sample) -> Floats:
        return np.asarray(self.contributions(training, model, sample).values.sum(axis=1))

    def contributions(self, training: Training, model: Model, sample: Sample) -> Contributions:
        names, kept = screened_views(training), Screen(*(model[field.name] for field in fields(Screen)))
        X = kept.transform([view(training, sample, name) for name in names])
        return Contributions(
            np.array(names)[kept.view], kept.edge, X * (task_shares(training, sample) @ model["weights"])
        )


class Ensemble(SparseMethod):
    def shares(self, training: Training, errors: Floats, counts: Floats) -> Floats:
        return ensemble_shares(errors, counts, training.tasks, training.options.sparse.n_selected)

    def edge_weights(self, training: Training, model: Model) -> EdgeWeights:
        weights = np.zeros((len(training.groups), len(model["edge"])), np.float32)
        weights[training.trained_groups] = model["weights"]
        return EdgeWeights(np.array(screened_views(training))[model["view"]], model["edge"], weights)

    def variants(self, training: Training, model: Model, sample: Sample) -> dict[str, Floats]:
        members = _members(training, Penalty(*model["penalty"].tolist()))
        scores = member_scores(screened(training, sample), task_shares(training, sample), members.weights)
        return {f"central {group}": row for group, row in zip(model["central_groups"], scores, strict=True)}


class Average(SparseMethod):
    def shares(self, training: Training, errors: Floats, counts: Floats) -> Floats:
        return np.full((len(training.trained_groups), len(errors)), 1 / len(errors))


class Transfer(SparseMethod):
    def shares(self, training: Training, errors: Floats, counts: Floats) -> Floats:
        own = np.arange(len(training.trained_groups))[:, None] == _centrals(training)
        return np.where(own.any(axis=1, keepdims=True), own, 1 / len(errors))


class Ablation(SparseMethod):
    """The paper's Fig. 2: the first central task's fit, and the same with some of its three terms switched off."""

    def shares(self, training: Training, errors: Floats, counts: Floats) -> Floats:
        return np.tile(np.eye(len(errors))[0], (len(training.trained_groups), 1))

    def variants(self, training: Training, model: Model, sample: Sample) -> dict[str, Floats]:
        switches = np.array(list(product((True, False), repeat=3)))
        penalties = [Penalty(*row) for row in (switches * model["penalty"]).tolist()]
        fits = dict(solve_path(sparse_problem(training), penalties, _centrals(training)[:1]))
        X, shares = screened(training, sample), task_shares(training, sample)
        return {
            " ".join(np.array(["γ", "η", "θ"])[kept]) or "none": member_scores(X, shares, fits[index].weights)[0]
            for index, kept in enumerate(switches)
        }


METHODS = [
    Ensemble("sparse-mvtc-e", "Sparse-MVTC-E", "The best few central tasks' classifiers for each group.", 0),
    Average("sparse-mvtc", "Sparse-MVTC", "The mean of all central tasks' classifiers.", 10),
    Transfer("sparse-mvtc-tr", "Sparse-MVTC-Tr", "Each group scored by the fit in which it is central.", 11),
    Ablation("ablation", "One central task", "Sparse-MVTC on its first central task, also without γ, η or θ.", 12),
]
