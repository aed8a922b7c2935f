"""One plain sentence on what imaging adds."""

import pandas as pd

from mvtc.study.methods import BASELINE, all_methods
from mvtc.study.statistics import interval, lead


def verdict(predictions: pd.DataFrame, method: str) -> str:
    """How a method does against the no-imaging baseline, or against chance if the run has none."""
    ours, baseline = (predictions[predictions["method"] == name] for name in (method, BASELINE))
    area = interval(ours, "auc")
    opening = f"{all_methods()[method].label} tells ASD from controls with an AUC of {area.value:.2f}"
    if baseline.empty or method == BASELINE:
        return f"{opening}, where 0.50 is chance; this run does not compare imaging with the no-imaging baseline."
    gain = lead(ours, baseline, "auc")
    if gain.low > 0:
        comparison = "clearly better than"
    elif gain.high < 0:
        comparison = "clearly worse than"
    else:
        comparison = "not clearly different from"
    return (
        f"{opening}, {comparison} the {area.value - gain.value:.2f} that age, sex, site and head motion give "
        "without any imaging."
    )


def verdicts(predictions: pd.DataFrame) -> list[str]:
    """The sentence for the run's first method, and for Kernel-MVMT if that is another."""
    methods = list(predictions["method"].unique())
    return [verdict(predictions, name) for name in methods if name in (methods[0], "kernel-mvmt")]
