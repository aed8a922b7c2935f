"""How well the methods classify."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mvtc.figures.style import GREY, Chart, axis, chart, method_colour
from mvtc.study.methods import all_methods
from mvtc.study.metrics import mean_roc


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
