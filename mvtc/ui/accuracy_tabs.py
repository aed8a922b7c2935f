"""The Accuracy page's tabs."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from mvtc.cohort.cohort import POOLED
from mvtc.figures import accuracy as figures
from mvtc.figures.tables import accuracy_table, p_text
from mvtc.results.connectivity import ConnectivityResults
from mvtc.study.methods import all_methods, defaults_among, first_of_kind
from mvtc.study.methods.sparse_mvtc import Ablation, Ensemble
from mvtc.study.metrics import metrics_table
from mvtc.study.statistics import comparison
from mvtc.ui import caches, view
from mvtc.ui.charts import show_chart
from mvtc.ui.elements import download_table, missing


def _label(method: str) -> str:
    return all_methods()[method].label


def _labels(methods: Sequence[str]) -> dict[str, str]:
    return {name: _label(name) for name in methods}


def _whose(site: str) -> str:
    return "All sites" if site == POOLED else site


def _site(results: ConnectivityResults) -> str:
    sites = {site: _whose(site) for site in (POOLED, *sorted(set(results.predictions["site"])))}
    return str(view.control("Site", "site", sites, POOLED, width=180))


def _at(predictions: pd.DataFrame, site: str) -> pd.DataFrame:
    return predictions if site == POOLED else predictions[predictions["site"] == site]


def _methods(results: ConnectivityResults) -> list[str]:
    methods = results.settings.methods
    usual = defaults_among(methods) or methods[:4]
    return view.select_several("Methods", "methods", _labels(methods), usual)


def _comparison(results: ConnectivityResults, site: str, reference: str) -> pd.DataFrame:
    return caches.derived(
        results, ("table", site, reference), lambda: comparison(_at(results.predictions, site), reference)
    )


def tables(results: ConnectivityResults) -> None:
    methods = results.settings.methods
    with st.container(horizontal=True):
        site = _site(results)
        reference = view.control("Compare with", "reference", _labels(methods), methods[0], width=240)
    table = _comparison(results, site, reference)
    shown = accuracy_table(table, site if results.is_papers_cohort else None)
    st.dataframe(
        shown,
        hide_index=True,
        height="content",
        column_config={
            "p": st.column_config.Column(help="For the difference in accuracy, corrected for overlapping folds."),
            "p, paper's test": st.column_config.Column(help="The plain paired t-test, which overstates significance."),
        },
    )
    notes = ["Brackets hold 95% intervals for other test subjects."]
    if "Published (balanced)" in shown:
        notes.append("Published accuracies are those of Wang et al., on their own preprocessing.")
    elif results.is_papers_cohort:
        notes.append("Choose NYU or UM_1 to see the published figures beside ours.")
    notes += filter(None, (all_methods()[name].caveat for name in results.settings.methods))
    st.caption(" ".join(notes))
    show_chart(figures.method_intervals(table).about(_whose(site)), "accuracy", results.synthetic)


def overview(results: ConnectivityResults) -> None:
    """For an audience: the default methods only, and counts of people."""
    methods = defaults_among(results.settings.methods) or results.settings.methods
    site = _site(results)
    predictions = _at(results.predictions[results.predictions["method"].isin(methods)], site)
    table = caches.derived(results, ("overview", site), lambda: comparison(predictions, methods[0]))
    left, right = st.columns(2, gap="large")
    with left:
        drawn = figures.method_intervals(table, "How well each model tells the groups apart")
        show_chart(drawn.about(_whose(site)), "accuracy", results.synthetic)
        st.write("AUC is the chance that a person with ASD scores above a control. Lines show the uncertainty.")
    with right:
        show_chart(figures.confusion(predictions, methods[0]).about(_whose(site)), "confusion", results.synthetic)


def curves(results: ConnectivityResults) -> None:
    with st.container(horizontal=True):
        site, methods = _site(results), _methods(results)
        counted = view.control("Confusion matrix of", "model", _labels(methods), methods[0], width=220)
    predictions = _at(results.predictions, site)
    left, right = st.columns(2, gap="large")
    with left:
        drawn = figures.roc_curves(predictions[predictions["method"].isin(methods)])
        show_chart(drawn.about(_whose(site)), "roc", results.synthetic)
    with right:
        show_chart(figures.confusion(predictions, counted).about(_whose(site)), "confusion", results.synthetic)


def groups(results: ConnectivityResults) -> None:
    table = metrics_table(results.predictions[results.predictions["method"].isin(_methods(results))], by="group")
    sizes = pd.Series(results.subjects.groupby("group").size().to_numpy(), results.group_labels)
    show_chart(figures.by_group(table, sizes), "accuracy-by-group", results.synthetic)
    st.caption("A group of a dozen subjects gives only a rough figure: one subject moves it by eight points.")


def parts(results: ConnectivityResults) -> None:
    """The paper's Figs. 4 and 2."""
    site, methods = _site(results), results.settings.methods
    ensemble, ablation = first_of_kind(Ensemble, methods), first_of_kind(Ablation, methods)
    left, right = st.columns(2, gap="large")
    with left:
        if ensemble:
            table = caches.derived(results, ("central", site), lambda: results.central_tasks(ensemble.name, site))
            show_chart(figures.central_task_bars(table).about(_whose(site)), "central-tasks", results.synthetic)
        else:
            st.info("Add Sparse-MVTC-E to a run to see its central tasks.")
    with right:
        if ablation:
            table = caches.derived(results, ablation.name, lambda: results.variant_metrics(ablation.name))
            # With one unnamed site, there is only the pooled row.
            rows = table[table["site"] == (site if site in set(table["site"]) else POOLED)]
            show_chart(figures.ablation_bars(rows).about(_whose(site)), ablation.name, results.synthetic)
        else:
            st.info("Add the method “One central task” to a run to see what γ, η and θ each contribute.")
            st.page_link("pages/configure.py", label="Configure", icon=":material/arrow_forward:")


def search(results: ConnectivityResults) -> None:
    sparse = results.sparse_method
    if not sparse:
        missing("This run has no Sparse-MVTC method.", "pages/configure.py", "Configure")
    if results.settings.n_inner_folds:
        grid = caches.derived(results, "grid", lambda: results.grid_search(sparse))
        show_chart(figures.grid_surface(grid), "grid", results.synthetic)
    else:
        st.caption("The quick protocol uses fixed settings. The standard one searches a grid, and shows it here.")
    folds = results.convergence(sparse)
    names = {
        "gamma": "Sparsity γ",
        "eta": "Group similarity η",
        "theta": "View agreement θ",
        "zero_weights": "Zero weights",
    }
    formats = {
        "Gap": st.column_config.NumberColumn(format="%.1e"),
        "Zero weights": st.column_config.NumberColumn(format="percent"),
    }
    st.dataframe(
        folds.rename(columns=lambda name: names.get(name, name.capitalize())), hide_index=True, column_config=formats
    )


def permutations(results: ConnectivityResults) -> None:
    if not results.settings.permutations:
        missing(
            "This run has no permutation test. Ask for one under Stricter validation.",
            "pages/configure.py",
            "Configure",
        )
    test = results.permutation_test
    left, right = st.columns(2, gap="large")
    with left:
        table = {
            "Method": test["method"].map(_label),
            "AUC": test["auc"].map("{:.3f}".format),
            "Shuffled": test["null_auc"].map("{:.3f}".format),
        }
        st.dataframe(table | {"p": test["p"].map(p_text)}, hide_index=True)
        st.caption(
            "Diagnoses are shuffled within groups, so a model that only learns each group's base rate stays above 0.5. "
            f"The smallest possible p is {1 / (1 + results.settings.permutations):.3f}."
        )
        download_table(test, "permutation-test", results.synthetic)
    with right:
        method = view.control("Method", "tested", _labels(results.settings.methods), results.settings.methods[0])
        observed = test.set_index("method")["auc"][method]
        show_chart(figures.null_distribution(results.permuted[method], observed, method), "null", results.synthetic)
