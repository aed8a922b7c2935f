"""One person's score from a saved run, and what it rests on."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from mvtc.arrays import Floats
from mvtc.cohort import SEX_NAMES, Cohort
from mvtc.cohort.cohort import site_name
from mvtc.errors import InputError
from mvtc.features import Connectomes
from mvtc.features.sources import SeriesSource
from mvtc.results.connections import with_regions
from mvtc.results.connectivity import ConnectivityResults
from mvtc.study.fold_features import task_shares
from mvtc.study.folds import Split
from mvtc.study.groups import assign
from mvtc.study.method import Explanation, Model
from mvtc.study.methods import all_methods
from mvtc.study.methods.sparse_mvtc import Members, SparseMethod
from mvtc.study.samples import Sample, Training

NOT_A_DIAGNOSIS = "This is a research tool, not a diagnostic device. A score cannot tell whether a person has autism."
# In robust standard deviations of the training subjects' own resemblance to their mean.
_UNLIKE = 4


@dataclass(frozen=True, eq=False)
class Scored:
    """Some people, and the model that scores them with its training set. Members have `held_out` results."""

    results: ConnectivityResults
    method: str
    training: Training
    split: Split
    sample: Sample
    held_out: tuple[Floats, Explanation] | None = None

    @cached_property
    def model(self) -> Model:
        return self.results.stored.model(all_methods()[self.method], self.split, self.training)

    @cached_property
    def _members(self) -> Members | None:
        method = all_methods()[self.method]
        return method.members(self.training, self.model, self.sample) if isinstance(method, SparseMethod) else None

    @property
    def scores(self) -> Floats:
        if self.held_out:
            return self.held_out[0]
        return all_methods()[self.method].score(self.training, self.model, self.sample)

    @cached_property
    def explanation(self) -> Explanation:
        """A score less its total is a base rate."""
        if self.held_out:
            return self.held_out[1]
        found = all_methods()[self.method].explanation(self.training, self.model, self.sample)
        assert found is not None
        return found

    def contributions(self) -> pd.DataFrame:
        """The edges that add most to each person's score, largest first, indexed by the person's place."""
        view, edge, values, *_ = self.explanation
        people = np.repeat(np.arange(len(edge)), edge.shape[1])
        table = pd.DataFrame({"view": view.ravel(), "edge": edge.ravel(), "value": values.ravel()}, people)
        return with_regions(table, self.results.regions)

    def groups(self, person: int = 0) -> list[str]:
        shares = task_shares(self.training, self.sample)[person]
        return [self.results.group_labels[group] for group in self.training.trained_groups[shares > 0]]

    def members(self, person: int = 0) -> dict[str, float]:
        """The central tasks whose classifiers vote on one person, with their weights; none without an ensemble."""
        if self._members is None:
            return {}
        weights = self._members.shares[person]
        names = [self.results.group_labels[group] for group in self._members.groups]
        return {names[member]: float(weights[member]) for member in np.argsort(-weights) if weights[member] > 0}

    def cautions(self) -> list[list[str]]:
        """For each person, the ways in which they are unlike the training subjects."""
        known, fc = self.training.sample.subjects, self.training.sample.connectomes(0).fc[self.training.sample.rows]
        theirs, mean = self.sample.connectomes(0).fc[self.sample.rows], fc.mean(axis=0)
        # A training subject is compared with the mean of the others.
        usual = np.array([_resemblance(row, mean + (mean - row) / (len(fc) - 1)) for row in fc])
        middle = np.median(usual, axis=0)
        spread = 1.4826 * np.median(np.abs(usual - middle), axis=0)
        youngest, oldest = known["age"].min(), known["age"].max()
        sites, sexes, notes = set(known["site"]), set(known["sex"]), []
        for row, person in zip(theirs, self.sample.subjects.to_dict("records"), strict=True):
            shape, distance = (_resemblance(row, mean) - middle) / spread
            is_unlike = shape < -_UNLIKE or distance > _UNLIKE
            is_trained_on = (np.abs(fc[:, :200] - row[:200]).max(axis=1) < 2e-3).any()
            is_of_other_age = not youngest - 0.5 <= person["age"] <= oldest + 0.5
            is_of_other_sex = person["sex"] not in sexes
            has_no_group = self._members is not None and person["group"] not in self.training.trained_groups
            checks = {
                "The connectivity is unlike the training subjects'. Check the atlas and the preprocessing.": is_unlike,
                "This scan is in the training data, so its score is flattered.": is_trained_on,
                f"The model was trained on ages {youngest:.0f} to {oldest:.0f}.": is_of_other_age,
                "The model has not seen this site.": person["site"] not in sites,
                f"The model has seen no {SEX_NAMES[person['sex']].lower()} subject.": is_of_other_sex,
                "No trained group fits, so the nearest in sex and age are used.": has_no_group,
            }
            notes.append([note for note, applies in checks.items() if applies])
        return notes


def _resemblance(edges: Floats, mean: Floats) -> tuple[float, float]:
    """The correlation with the mean connectome, and the log of the distance from it."""
    own, theirs = edges - edges.mean(), mean - mean.mean()
    return own @ theirs / np.sqrt((own @ own) * (theirs @ theirs)), np.log(np.linalg.norm(edges - mean) + 1e-12)


def score_member(results: ConnectivityResults, method: str, subject: str) -> Scored:
    """A cohort member, by the model of the first repeat that never saw them."""
    row = list(results.subjects.index).index(subject)
    split = next(split for split in results.stored.test_splits if row in split.test)
    scored = Scored(
        results, method, results.stored.training(split), split, results.stored.study.sample(np.array([row]))
    )
    parts = results.stored.read_fold(split, f"explanations/{method}/")
    if not parts:
        return scored
    own, scores = split.test == row, results.stored.read_fold(split, "scores/")[method]
    return replace(scored, held_out=(scores[own], Explanation(**{name: part[own] for name, part in parts.items()})))


def score_people(results: ConnectivityResults, method: str, people: pd.DataFrame, scans: list[Floats]) -> Scored:
    """New people, with site, age, sex and motion, by the refit on all subjects."""
    # In format 1, a site named all kept that name.
    spellings = {name.casefold(): site for site in set(results.subjects["site"]) for name in (site, site_name(site))}
    people = people.assign(site=[spellings.get(site.casefold(), site) for site in people["site"]])
    source = SeriesSource(results.regions, Connectomes.of(scans))
    sample = Sample(people.assign(group=assign(results.groups, people)), (source,), np.arange(len(scans)))
    # A copy, so that the run does not remember these people.
    training = replace(results.everyone, memory=dict(results.everyone.memory))
    return Scored(results, method, training, results.stored.refit, sample)


def score_cohort(results: ConnectivityResults, cohort: Cohort, method: str | None = None) -> pd.DataFrame:
    """Scores for new people, whose regions are in the run's order."""
    method = method or results.settings.methods[0]
    if method not in results.settings.methods:
        raise InputError(f"The run has no method '{method}'. Choose from {', '.join(results.settings.methods)}.")
    scored = score_people(results, method, cohort.subjects.drop(columns="diagnosis"), list(cohort.scans))
    table = pd.DataFrame({"subject": cohort.subjects.index, "method": method, "score": scored.scores})
    rows = range(len(table))
    table["group"] = ["; ".join(scored.groups(row)) for row in rows]
    table["members"] = ["; ".join(scored.members(row)) for row in rows]
    table["cautions"] = [" ".join(notes) for notes in scored.cautions()]
    if method in results.edge_weights:
        tops = scored.contributions().groupby(level=0).head(3)[["roi1", "roi2", "view", "value"]].to_numpy()
        words = np.reshape(["{}–{} ({}) {:+.3f}".format(*edge) for edge in tops], (len(table), -1))
        table["top_connections"] = list(map("; ".join, words))
    return table.assign(data="synthetic model") if results.synthetic else table
