"""One self-contained HTML report of a run."""

from jinja2 import Environment
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from mvtc.figures import accuracy
from mvtc.figures import edges as edge_figures
from mvtc.figures.drawing import Drawing
from mvtc.figures.style import Chart
from mvtc.figures.tables import accuracy_table, edge_table, p_text
from mvtc.figures.views import views_for
from mvtc.resources import DATA_FOLDER
from mvtc.runs.connections import connections, lobe_counts
from mvtc.runs.export import N_EXPORTED
from mvtc.runs.methods_text import methods_paragraph
from mvtc.runs.results import Results
from mvtc.runs.scoring import NOT_A_DIAGNOSIS
from mvtc.study.methods import DEFAULT_METHODS, all_methods
from mvtc.study.ranking import LIST_LENGTHS, group_weights, stability
from mvtc.study.statistics import comparison
from mvtc.study.verdict import verdicts


def report(results: Results, person: dict[str, object] | None = None) -> str:
    """`person` adds a section on one subject: its `summary` sentences and `charts`."""

    def embedded(chart: Chart) -> Markup:
        return Markup(chart.to_json(results.synthetic))

    predictions, first = results.predictions, results.settings.methods[0]
    table = comparison(predictions, first)
    usual = predictions[predictions["method"].isin([first, *DEFAULT_METHODS])]
    context: dict[str, object] = {
        "results": results,
        "verdicts": verdicts(predictions),
        "accuracy": accuracy_table(table).drop(columns="p, paper's test"),
        "accuracy_charts": [accuracy.roc_curves(usual), accuracy.confusion(predictions, first)],
        "permutations": [
            f"{all_methods()[name].label}: p {'' if p < 0.001 else '= '}{p_text(p)}"
            for name, p in (
                results.permutation_test[["method", "p"]].to_numpy() if results.settings.permutations else []
            )
        ],
    }
    if results.edge_weights and len(edges := connections(results).head(N_EXPORTED)):
        method, folds = next(iter(results.edge_weights.items()))
        drawing = Drawing(edges, results.regions, f"The top {len(edges)} connections")
        context |= {
            "edge_method": all_methods()[method].label,
            "edges": edge_table(edges).drop(columns="Screened"),
            "edge_charts": [
                *(view(drawing, 440) for view in views_for(results.regions).values()),
                edge_figures.lobes(lobe_counts(edges)),
                edge_figures.stability_curves(stability(folds, results.group_shares(), LIST_LENGTHS)),
            ],
            "group_chart": edge_figures.edges_by_groups(group_weights(folds, edges), edges, results.group_labels),
        }
    template = Environment(autoescape=True).from_string((DATA_FOLDER / "report.html").read_text(encoding="utf-8"))
    extras = {"methods": methods_paragraph(results), "disclaimer": NOT_A_DIAGNOSIS, "plotly": Markup(get_plotlyjs())}
    return template.render(context | extras, embedded=embedded, person=person)
