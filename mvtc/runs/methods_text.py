"""A methods paragraph, written from a run's settings."""

from collections.abc import Iterable

from mvtc.cohort import ASD
from mvtc.features import VIEW_NAMES
from mvtc.runs.results import Results
from mvtc.study.methods import all_methods


def _listed(items: Iterable[object]) -> str:
    *others, last = (f"{item:g}" if isinstance(item, float) else str(item) for item in items)
    return f"{', '.join(others)} and {last}" if others else last


def methods_paragraph(results: Results) -> str:
    settings, subjects, sparse = results.settings, results.subjects, results.settings.sparse
    n_asd = int((subjects["diagnosis"] == ASD).sum())
    repeated = f", repeated {settings.n_repeats} times" if settings.n_repeats > 1 else ""
    labels = [all_methods()[name].label for name in settings.methods]
    sentences: list[object] = [
        f"We analysed {len(subjects)} {'synthetic ' * results.synthetic}subjects ({n_asd} with ASD and "
        f"{len(subjects) - n_asd} controls, aged {subjects['age'].min():.0f} to {subjects['age'].max():.0f}) from "
        f"{_listed(sorted(set(subjects['site'])))}, in {len(results.groups)} groups by site, sex and age.",
        settings.max_motion
        and f"Subjects with a mean framewise displacement above {settings.max_motion:g} mm were left out.",
        f"Functional connectivity (FC) was the Pearson correlation among {len(results.regions)} regions, and "
        "high-order FC (HOFC) the correlation of their Fisher-transformed FC profiles.",
        settings.remove and f"The effects of {_listed(settings.remove)} were regressed out of every connection.",
        f"We compared {_listed(labels).replace('No imaging', 'a model without imaging')}",
        "by leaving out one institution at a time."
        if settings.leave_site_out
        else f"by tenfold cross-validation, stratified by group and diagnosis{repeated}.",
        "Settings were chosen by AUC in five inner folds." if settings.n_inner_folds else "Settings were fixed.",
    ]
    if "sparse-mvtc-e" in settings.methods:
        kept = f"the {sparse.n_screened} connections of largest t statistic" if sparse.n_screened else "all connections"
        n_central = min(sparse.n_central or len(results.groups), len(results.groups))
        penalties = f"γ = {sparse.gamma:g}, η = {sparse.eta:g} and θ = {sparse.theta:g}"
        if settings.n_inner_folds:
            penalties = f"γ among {_listed(sparse.gammas)}, η/γ among {_listed(sparse.eta_ratios)}, "
            penalties += f"and θ among {_listed(sparse.thetas)}"
        sentences.append(
            f"Sparse-MVTC-E used {kept} in {_listed(VIEW_NAMES[name] for name in sparse.views)}, with {penalties}, "
            f"and kept {sparse.n_selected} of {n_central} central tasks' classifiers for each group."
        )
    sentences += [
        "Everything learned from data was fitted on each fold's training subjects only.",
        "item2" in settings.methods and "IteM² is the exception: it sees the test subjects' features.",
        settings.permutations
        and f"The pipeline was repeated on {settings.permutations} shuffles of the diagnoses within groups.",
        results.edge_weights
        and f"A connection counted as selected in a fold when it was among its view's {settings.top_edges} "
        "of largest absolute weight.",
        f"The analysis used mvtc {results.manifest.libraries['mvtc']} with seed {settings.seed}.",
    ]
    return " ".join(sentence for sentence in sentences if isinstance(sentence, str))
