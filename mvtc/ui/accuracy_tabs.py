"""The Accuracy page's tabs."""

import pandas as pd
import streamlit as st

from mvtc.cohort.cohort import POOLED
from mvtc.figures import accuracy as figures
from mvtc.figures.tables import accuracy_table, p_text
from mvtc.results.connectivity import ConnectivityResults
from mvtc.runs.settings import ConnectivitySettings
from mvtc.study.methods import all_methods, defaults_among, first_of_kind
from mvtc.study.methods.sparse_mvtc import Ablation, Ensemble
from mvtc.study.metrics import metrics_table
from mvtc.study.statistics import comparison, lead
from mvtc.ui import state
from mvtc.ui.charts import show_chart
from mvtc.ui.elements import download_table, finished_runs, missing, run_title


def _label(method: str) -> str:
    return all_methods()[method].label


def _site(results: ConnectivityResults) -> str:
    sites = [POOLED, *sorted(set(results.predictions["site"]))]
    return str(st.selectbox("Site", sites, format_func=lambda site: "All sites" if site == POOLED else site, width=180))


def _at(predictions: pd.DataFrame, site: str) -> pd.DataFrame:
    return predictions if site == POOLED else predictions[predictions["site"] == site]


def _methods(results: ConnectivityResults) -> list[str]:
    methods = results.settings.methods
    usual = defaults_among(methods) or methods[:4]
    return st.multiselect("Methods", methods, usual, _label) or list(usual)


def _comparison(results: ConnectivityResults, site: str, reference: str) -> pd.DataFrame:
    return state.remembered(
        results, ("table", site, reference), lambda: comparison(_at(results.predictions, site), reference)
    )


def tables(results: ConnectivityResults) -> None:
    with st.container(horizontal=True):
        site = _site(results)
        reference = st.selectbox("Compare with", results.settings.methods, format_func=_label, width=240)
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
    show_chart(figures.method_intervals(table), "accuracy", results.synthetic)


def overview(results: ConnectivityResults) -> None:
    """For an audience: the default methods only, and counts of people."""
    methods = defaults_among(results.settings.methods) or results.settings.methods
    predictions = results.predictions[results.predictions["method"].isin(methods)]
    table = state.remembered(results, "overview", lambda: comparison(predictions, methods[0]))
    left, right = st.columns(2, gap="large")
    with left:
        show_chart(
            figures.method_intervals(table, "How well each model tells the groups apart"), "accuracy", results.synthetic
        )
        st.write("AUC is the chance that a person with ASD scores above a control. Lines show the uncertainty.")
    with right:
        show_chart(figures.confusion(predictions, methods[0]), "confusion", results.synthetic)


def curves(results: ConnectivityResults) -> None:
    with st.container(horizontal=True):
        site, methods = _site(results), _methods(results)
        counted = st.selectbox("Confusion matrix of", methods, format_func=_label, width=220)
    predictions = _at(results.predictions, site)
    left, right = st.columns(2, gap="large")
    with left:
        show_chart(figures.roc_curves(predictions[predictions["method"].isin(methods)]), "roc", results.synthetic)
    with right:
        show_chart(figures.confusion(predictions, counted), "confusion", results.synthetic)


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

    def variants(method: str) -> pd.DataFrame:
        table = state.remembered(results, ("variants", method), lambda: results.variant_metrics(method))
        return table[table["site"] == site]

    with left:
        if ensemble:
            members = variants(ensemble.name)
            numbers = members["variant"].str.split().str[1].astype(int)
            members = members.assign(variant=[results.group_labels[number] for number in numbers])
            whole = results.metrics[(results.metrics["method"] == ensemble.name) & (results.metrics["site"] == site)]
            table = pd.concat([whole.drop(columns="method").assign(variant="The ensemble"), members])
            chart = figures.variant_bars(
                table, "The ensemble", "Each central task against the ensemble", "Central task"
            )
            show_chart(chart, "central-tasks", results.synthetic)
        else:
            st.info("Add Sparse-MVTC-E to a run to see its central tasks.")
    with right:
        if ablation:
            chart = figures.variant_bars(
                variants(ablation.name), "γ η θ", "Switching the three terms off", "Terms left on"
            )
            show_chart(chart, ablation.name, results.synthetic)
        else:
            st.info("Add the method “One central task” to a run to see what γ, η and θ each contribute.")
            st.page_link("pages/configure.py", label="Configure", icon=":material/arrow_forward:")


def search(results: ConnectivityResults) -> None:
    sparse = results.sparse_method
    if not sparse:
        missing("This run has no Sparse-MVTC method.", "pages/configure.py", "Configure")
    if results.settings.n_inner_folds:
        grid = state.remembered(results, "grid", lambda: results.grid_search(sparse))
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
        method = st.selectbox("Method", results.settings.methods, format_func=_label)
        observed = test.set_index("method")["auc"][method]
        show_chart(figures.null_distribution(results.permuted[method], observed, method), "null", results.synthetic)


def two_runs(results: ConnectivityResults) -> None:
    others = [run for run in finished_runs(ConnectivitySettings) if run.path != results.path]
    if not others:
        missing("There is no second run to compare with.", "pages/configure.py", "Configure another")
    other = state.results(
        others[st.selectbox("Other run", range(len(others)), format_func=lambda n: run_title(others[n]))],
        ConnectivityResults,
    )
    for column, run, name in zip(
        st.columns(2, gap="large"), (results, other), ("This run", "The other run"), strict=True
    ):
        with column:
            table = _comparison(run, POOLED, run.settings.methods[0])
            show_chart(
                figures.method_intervals(table, f"{name}: {len(run.subjects)} subjects"),
                name.replace(" ", "-"),
                run.synthetic,
            )
    if results.subjects["sha256"].equals(other.subjects["sha256"]):
        for method in (
            name
            for name in results.settings.methods
            if name in other.settings.methods and all_methods()[name].uses_imaging
        ):
            first, second = (run.predictions[run.predictions["method"] == method] for run in (results, other))
            gain = lead(first, second, "auc")
            st.write(
                f"{_label(method)}: this run's AUC differs by {gain.value:+.3f} ({gain.low:+.3f} to {gain.high:+.3f})."
            )
    ours, theirs = (
        pd.json_normalize(run.settings.model_dump(mode="json")).iloc[0].astype(str) for run in (results, other)
    )
    both = pd.DataFrame({"This run": ours, "The other run": theirs}).fillna("")
    differences = both[both["This run"] != both["The other run"]]
    st.dataframe(differences.rename_axis("Settings that differ"))
