"""How well the methods classify."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mvtc.figures.style import GREY, Chart, axis, categories, chart, guide, method_colour
from mvtc.study.methods import all_methods
from mvtc.study.metrics import mean_roc
from mvtc.study.statistics import fold_figures


def roc_curves(predictions: pd.DataFrame) -> Chart:
    false_alarms = np.linspace(0, 1, 201)
    curves = {str(name): mean_roc(rows, false_alarms) for name, rows in predictions.groupby("method", sort=False)}
    lines = [
        go.Scatter(
            x=np.r_[0, false_alarms],
            y=np.r_[0, curve],
            name=all_methods()[name].label,
            mode="lines",
            line={"color": method_colour(name), "width": 2.5},
        )
        for name, curve in curves.items()
    ]
    chance = go.Scatter(
        x=[0, 1], y=[0, 1], mode="lines", line={"color": GREY, "dash": "dot", "width": 1}, showlegend=False
    )
    return chart(
        [chance, *lines],
        pd.DataFrame({"false_positive_rate": false_alarms, **curves}),
        "ROC curves of held-out subjects",
        400,
        xaxis=axis("Controls called ASD (1 − specificity)", tickformat=".0%", range=[0, 1]),
        yaxis=axis("ASD found (sensitivity)", tickformat=".0%", range=[0, 1.01]),
        legend={"x": 1, "xanchor": "right", "y": 0.02, "bgcolor": "rgba(0,0,0,0)"},
        margin={"l": 8, "r": 8, "t": 40, "b": 8},
    )


def auc_distributions(predictions: pd.DataFrame) -> Chart:
    areas = {str(name): fold_figures(rows, "auc") for name, rows in predictions.groupby("method", sort=False)}
    boxes = [
        {"type": "box", "x": values.tolist(), "name": all_methods()[name].label, "boxpoints": "all", "pointpos": 0}
        | {"marker": {"color": method_colour(name), "size": 4}, "line": {"width": 1.2}, "jitter": 0.6}
        for name, values in areas.items()
    ]
    layout = {"xaxis": axis("AUC; 0.5 is chance"), "yaxis": categories(), "shapes": [guide("x", 0.5)]}
    return chart(boxes, pd.DataFrame(areas), "AUC in each split", 380, showlegend=False, **layout)
