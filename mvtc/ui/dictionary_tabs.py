"""Looking at a learned dictionary."""

from functools import partial

import numpy as np
import streamlit as st

from mvtc.figures import dictionary as figures
from mvtc.figures.accuracy import auc_distributions
from mvtc.figures.atoms import atom_chart
from mvtc.figures.tables import p_text
from mvtc.results.dictionary import DictionaryResults
from mvtc.study.methods import all_methods
from mvtc.study.statistics import split_summary
from mvtc.ui import caches, view
from mvtc.ui.charts import show_chart
from mvtc.ui.elements import download_table
from mvtc.ui.text import file_name, plain
from mvtc.words import slug

_N_ATOMS_SHOWN = 3


def loadings(results: DictionaryResults) -> None:
    learned = results.dictionary
    show_chart(figures.loadings_map(learned.model["loadings"], learned.instances), "loadings", results.synthetic)
    st.caption(
        f"Fitted on all {len(results.subjects)} subjects. {learned.zero_share:.0%} of the blocks' loadings are exactly "
        f"zero. The reduction to {learned.model['atoms'].shape[2]} dimensions "
        f"kept {learned.model['energy']:.1%} of the energy."
    )


def atoms(results: DictionaryResults) -> None:
    learned = results.dictionary
    n_atoms = learned.usage.shape[1]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        ranks = {str(rank): str(rank) for rank in range(1, max(n_atoms - _N_ATOMS_SHOWN + 1, 1) + 1)}
        first = int(view.select("From rank", "rank", ranks, "1", width=140, help="Atoms are ranked by use."))
        st.space("stretch")
        _atom_downloads(results)
    for block, (usage, pattern) in enumerate(zip(learned.usage, learned.patterns, strict=True)):
        if not usage.any():
            st.caption(f"No instance uses block {block + 1}.")
            continue
        ranked = np.argsort(-usage)[first - 1 :][:_N_ATOMS_SHOWN]
        shown = {f"Block {block + 1}, atom {a + 1}: {usage[a]:.0%}": learned.atoms[block, a] for a in ranked}
        shown[f"Block {block + 1}: ASD less control"] = pattern
        for number, (column, (title, values)) in enumerate(zip(st.columns(len(shown)), shown.items(), strict=True)):
            with column:
                drawn = atom_chart(values, learned.mean, learned.space, title)
                show_chart(drawn, f"atom-{block + 1}-{number + 1}", results.synthetic)
    st.caption("Percentages are each atom's share of its block's loadings. An atom's overall sign is arbitrary.")


def _atom_downloads(results: DictionaryResults) -> None:
    learned = results.dictionary
    if learned.space.kind != "maps":
        download_table(learned.atom_table(), "atoms", results.synthetic, "Download all atoms")
        return
    with st.popover("Download atoms as NIfTI", icon=":material/download:"):
        channels = learned.space.regions["label"]
        for block, channel in np.ndindex(len(learned.usage), len(channels)):
            name = file_name(f"block{block + 1}-{slug(channels[channel])}.nii.gz", results.synthetic)
            st.download_button(
                plain(name),
                partial(learned.atom_image, block, channel),
                name,
                type="tertiary",
                on_click="ignore",
                key=f"nifti:{block}:{channel}",
            )


def members(results: DictionaryResults) -> None:
    columns = st.columns(2)
    for number, trait in enumerate(("diagnosis", "site", "sex", "instance")):
        with columns[number % 2]:
            show_chart(
                figures.block_members(results.dictionary.instances, trait), f"blocks-by-{trait}", results.synthetic
            )
    download_table(results.dictionary.instances, "blocks", results.synthetic, "Download every instance's block")
    if len(missing := results.dictionary.missing):
        with st.expander(f"{len(missing)} missing instances"):
            st.dataframe(missing, hide_index=True)
    if len(results.excluded):
        with st.expander(f"{len(results.excluded)} excluded subjects"):
            st.dataframe(results.excluded, hide_index=True)


def classifiers(results: DictionaryResults) -> None:
    model, columns = results.dictionary.model, st.columns(3)
    for block, (weights, intercept) in enumerate(zip(model["weights"], model["intercepts"], strict=True)):
        with columns[block % 3]:
            show_chart(
                figures.classifier_weights(weights, intercept, block), f"classifier-{block + 1}", results.synthetic
            )
    st.caption(
        "Each block has a linear SVM on its own loadings, which counts an instance as much as it uses the block."
    )


def objective(results: DictionaryResults) -> None:
    model = results.dictionary.model
    show_chart(figures.objective_curve(model["objectives"]), "objective", results.synthetic)
    st.caption("Learning stopped at its tolerance." if model["converged"] else "Learning hit its limit of iterations.")


def accuracy(results: DictionaryResults) -> None:
    reference = results.settings.methods[0]
    summary = caches.derived(results, "summary", lambda: split_summary(results.predictions, reference))
    splits = f"{results.settings.n_repeats} half-and-half splits by subject"
    if results.settings.leave_site_out:
        splits = "the institutions, each left out in turn"
    left, right = st.columns(2, gap="large")
    with left:
        table = {
            "Method": [all_methods()[name].label for name in summary["method"]],
            "Mean AUC": summary["auc"].map("{:.3f}".format),
            "SD": summary["sd"].map("{:.3f}".format),
            "p": summary["p_corrected"].map(p_text),
            "p, uncorrected": summary["p_plain"].map(p_text),
        }
        st.dataframe(table, hide_index=True)
        st.caption(
            f"Over {splits}. Each p compares with "
            f"{all_methods()[reference].label}; the first allows for the overlap between splits, so rely on it."
        )
        download_table(summary, "auc-table", results.synthetic)
    with right:
        show_chart(auc_distributions(results.predictions), "auc-by-split", results.synthetic)
