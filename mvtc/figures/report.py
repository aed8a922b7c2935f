"""One self-contained HTML report of a run."""

from jinja2 import Environment, FileSystemLoader
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from mvtc.figures import accuracy
from mvtc.figures import edges as edge_figures
from mvtc.figures.drawing import Drawing
from mvtc.figures.drawing_kinds import drawing_kinds
from mvtc.figures.style import Chart
from mvtc.figures.tables import accuracy_table, edge_table, p_text
from mvtc.resources import DATA_FOLDER
from mvtc.results.connections import connections, lobe_counts
from mvtc.results.connectivity import ConnectivityResults
from mvtc.results.export import N_EXPORTED
from mvtc.results.methods_text import methods_paragraph
from mvtc.results.scoring import NOT_A_DIAGNOSIS
from mvtc.study.methods import all_methods, defaults_among
from mvtc.study.ranking import LIST_LENGTHS, group_weights, stability
from mvtc.study.statistics import comparison
from mvtc.study.verdict import verdicts


def report(results: ConnectivityResults, person: dict[str, object] | None = None) -> str:
    """`person` adds a section on one subject: its `summary` sentences and `charts`."""

    results.check_files()

    def embedded(chart: Chart) -> Markup:
        return Markup(chart.to_json(results.synthetic))

    predictions, first = results.predictions, results.settings.methods[0]
    table = comparison(predictions, first)
    usual = predictions[predictions["method"].isin([first, *defaults_among(results.settings.methods)])]
    context: dict[str, object] = {
        "results": results,
        "verdicts": verdicts(predictions),
        "accuracy": accuracy_table(table).drop(columns="p, paper's test"),
        "accuracy_charts": [accuracy.roc_curves(usual), accuracy.confusion(predictions, first)],
        "permutations": _permutation_tests(results) if results.settings.permutations else [],
        "connections": list(filter(None, (_connections(results, method) for method in results.edge_weights))),
    }
    template = Environment(autoescape=True, loader=FileSystemLoader(DATA_FOLDER)).get_template("report.html")
    extras = {"methods": methods_paragraph(results), "disclaimer": NOT_A_DIAGNOSIS, "plotly": Markup(get_plotlyjs())}
    return template.render(context | extras, embedded=embedded, person=person)


def _permutation_tests(results: ConnectivityResults) -> list[str]:
    tests = []
    for name, p in results.permutation_test[["method", "p"]].to_numpy():
        figure = p_text(p) if p < 0.001 else f"= {p_text(p)}"
        tests.append(f"{all_methods()[name].label}: p {figure}")
    return tests


def _connections(results: ConnectivityResults, method: str) -> dict[str, object] | None:
    edges = connections(results, method).head(N_EXPORTED)
    if edges.empty:
        return None
    drawing, folds = Drawing(edges, results.regions, f"The top {len(edges)} connections"), results.edge_weights[method]
    return {
        "model": all_methods()[method].label,
        "edges": edge_table(edges).drop(columns="Screened"),
        "charts": [
            *(draw(drawing, 440) for draw in drawing_kinds(results.regions).values()),
            edge_figures.lobes(lobe_counts(edges)),
            edge_figures.stability_curves(stability(folds, results.group_shares(), LIST_LENGTHS)),
        ],
        "by_group": edge_figures.edges_by_groups(group_weights(folds, edges), edges, results.group_labels),
    }
