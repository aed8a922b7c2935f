"""One plain sentence on what imaging adds."""

import pandas as pd

from mvtc.study.methods import all_methods
from mvtc.study.statistics import interval, lead


def verdict(predictions: pd.DataFrame, method: str) -> str:
    """How a method does against the no-imaging baseline, or against chance if the run has none."""
    baselines = [name for name, known in all_methods().items() if not known.uses_imaging]
    ours, baseline = predictions[predictions["method"] == method], predictions[predictions["method"].isin(baselines)]
    area = interval(ours, "auc")
    opening = f"{all_methods()[method].label} tells ASD from controls with an AUC of {area.value:.2f}"
    if baseline.empty or method in baselines:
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
    """The sentence for the run's first method, and for any headline method after it."""
    first, *others = predictions["method"].unique()
    headlines = [name for name in others if all_methods()[name].is_headline]
    return [verdict(predictions, name) for name in (first, *headlines)]
