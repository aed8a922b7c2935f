"""How long training takes."""

import pandas as pd

from mvtc.figures.style import TEAL, TIGHT, Chart, axis, categories, chart

_COLOURS = [TEAL, "#cc79a7", "#a8906a", "#8e6bd8"]
_BELOW = {"orientation": "v", "x": 0, "y": -0.2, "yanchor": "top"}


def _lines(table: pd.DataFrame, x: str, y: str) -> list[dict[str, object]]:
    return [
        {"x": rows[x], "y": rows[y], "name": solver, "mode": "lines+markers", "line": {"color": colour}}
        for (solver, rows), colour in zip(table.groupby("solver", sort=False), _COLOURS, strict=False)
    ]


def time_against_features(table: pd.DataFrame) -> Chart:
    layout = {"xaxis": axis("Features"), "yaxis": axis("Seconds on one core", type="log", dtick=1), "legend": _BELOW}
    return chart(_lines(table, "features", "seconds"), table, "Time to train one model", 460, margin=TIGHT, **layout)


def convergence_curves(table: pd.DataFrame) -> Chart:
    lines = _lines(table.assign(gap=table["gap"].clip(lower=1e-9)), "seconds", "gap")
    xaxis = axis("Seconds for one fit", type="log", dtick=1)
    yaxis = axis("Objective above its optimum, relative", type="log", exponentformat="power", dtick=1)
    return chart(lines, table, "Convergence", 460, xaxis=xaxis, yaxis=yaxis, legend=_BELOW, margin=TIGHT)


def time_by_stage(table: pd.DataFrame) -> Chart:
    bars: dict[str, object] = {
        "type": "bar",
        "orientation": "h",
        "x": table["seconds"],
        "y": table["stage"],
        "marker": {"color": TEAL},
    }
    bars |= {"texttemplate": "%{x:.2f} s", "textposition": "outside", "cliponaxis": False}
    layout = {"xaxis": axis("Seconds, summed over folds and cores"), "yaxis": categories(dtick=1)}
    return chart([bars], table, "Time by stage", max(260, 100 + 24 * len(table)), margin=TIGHT | {"r": 60}, **layout)
