"""Tables as people read them, for the pages and the report."""

from typing import Any

import pandas as pd

from mvtc.features.views import view_named
from mvtc.study.methods import all_methods
from mvtc.study.published import SITES, published_accuracy


def p_text(p: float) -> str:
    if pd.isna(p):
        return ""
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def _formatted(table: pd.DataFrame, pattern: str, *columns: str) -> list[str]:
    return ["" if pd.isna(row).any() else pattern.format(*row) for row in table[list(columns)].to_numpy()]


def accuracy_table(table: pd.DataFrame, published_site: str | None = None) -> pd.DataFrame:
    """A `statistics.comparison`, with the paper's figures beside it for one of its sites."""
    shown = {
        "Method": [all_methods()[name].label for name in table["method"]],
        "AUC": _formatted(table, "{:.3f} ({:.2f}–{:.2f})", "auc", "auc_low", "auc_high"),
        "Accuracy": _formatted(table, "{:.1%} ({:.0%}–{:.0%})", "acc", "acc_low", "acc_high"),
    }
    if published_site in SITES:
        published = published_accuracy(str(published_site)).reindex(table["method"])
        shown["Published (balanced)"] = _formatted(published, "{:.1%} ({:.1%})", "acc", "bac")
    shown |= {
        "Sensitivity": _formatted(table, "{:.1%}", "sen"),
        "Specificity": _formatted(table, "{:.1%}", "spe"),
        "Balanced": _formatted(table, "{:.1%}", "bac"),
        "AUC difference": _formatted(table, "{:+.3f} ({:+.2f} to {:+.2f})", "auc_lead", "lead_low", "lead_high"),
        "p": list(map(p_text, table["p_corrected"])),
        "p, paper's test": list(map(p_text, table["p_plain"])),
    }
    return pd.DataFrame(shown)


def atlas_labels(edges: pd.DataFrame, end: int) -> list[str]:
    """The label and number of each edge's first (1) or second (2) region."""
    return [f"{label} ({index + 1})" for label, index in edges[[f"roi{end}", f"region{end}"]].to_numpy()]


def edge_table(edges: pd.DataFrame, is_plain: bool = False) -> pd.DataFrame:
    """`connections.describe`'s table. In plain words, it keeps what an audience needs."""
    shown: dict[str, Any] = {"Region": edges["name1"], "Partner": edges["name2"], "In ASD": edges["direction"]}
    if is_plain:
        return pd.DataFrame(shown | {"Link": [view_named(name).link for name in edges["view"]]})
    shown |= {
        "View": [view_named(name).label for name in edges["view"]],
        "Selected": edges["frequency"].map("{:.0%}".format),
        "Effect d": _formatted(edges, "{:+.2f}", "effect"),
        "Weight": edges["weight"].map("{:+.4f}".format),
        "Same sign": edges["consistency"].map("{:.0%}".format),
        "Screened": edges["screened"].map("{:.0%}".format),
        "In the paper": edges["in_paper"].map({True: "✓", False: ""}),
    }
    labels = list(map("{} – {}".format, atlas_labels(edges, 1), atlas_labels(edges, 2)))
    return pd.DataFrame({"#": edges["rank"], **shown, "Atlas labels": labels})
