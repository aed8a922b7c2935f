"""The mvtc command. Each subcommand imports what it needs, so that --help answers at once."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from mvtc.errors import InputError

commands = typer.Typer(
    help="Classify autism from brain imaging, and inspect the connections behind the result.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Folder = Annotated[Path, typer.Argument(help="Region time series and a phenotype table; subfolders are searched.")]
Phenotypes = Annotated[Path | None, typer.Option(help="The phenotype table, if it is not the one in FOLDER.")]


def _listed(text: str | None) -> list[str] | None:
    return None if text is None else [item.strip() for item in text.split(",") if item.strip()]


@commands.command()
def app(
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="Default: 8501 or the next free.")] = None,
) -> None:
    """Open the dashboard. It listens on this computer only."""
    from mvtc.ui.server import serve

    serve(port)


@commands.command()
def check(folder: Folder, phenotypes: Phenotypes = None) -> None:
    """Print the cohort by site, sex and diagnosis, and the exclusions."""
    from mvtc.cohort import read_cohort
    from mvtc.cohort.summary import describe

    print(describe(read_cohort(folder, phenotypes)))


@commands.command()
def run(
    folder: Folder,
    out: Annotated[Path, typer.Option(help="A new folder for the results, or an unfinished run to resume.")],
    phenotypes: Phenotypes = None,
    sites: Annotated[str | None, typer.Option(help="Sites to use, such as NYU,UM_1. Default: all.")] = None,
    seed: Annotated[int | None, typer.Option(help="Seeds the folds. Default: 0.")] = None,
    settings: Annotated[Path | None, typer.Option(help="A JSON file of settings; other options override it.")] = None,
    groups: Annotated[str | None, typer.Option(help="auto (default), table1, or a CSV file of groups.")] = None,
    preset: Annotated[str | None, typer.Option(help="quick, standard (default) or paper.")] = None,
    methods: Annotated[str | None, typer.Option(help="Method names separated by commas, or all.")] = None,
) -> None:
    """Validate the methods on a cohort, and write metrics, predictions and ranked edges."""
    from mvtc.runs.settings import Settings, Source
    from mvtc.study.groups import read_groups

    base = Settings.read(settings) if settings else Settings()
    given: dict[str, Any] = {
        "source": Source(folder=folder, phenotypes=phenotypes),
        "sites": _listed(sites),
        "seed": seed,
        "groups": groups if groups in (None, "auto", "table1") else read_groups(Path(str(groups))),
        "preset": preset,
        "methods": _listed(methods),
    }
    _run_to_end(base.changed(**{name: value for name, value in given.items() if value is not None}), out)


def _run_to_end(settings: Any, out: Path) -> None:
    from mvtc.runs.execution import run_study
    from mvtc.runs.progress import CancelledError

    with typer.progressbar(length=1000, label="Running", file=sys.stderr) as bar:
        try:
            results = run_study(settings, out, lambda status: bar.update(round(1000 * status.progress) - bar.pos))
        except (CancelledError, KeyboardInterrupt):
            sys.exit("\nStopped. The same command resumes the run.")
    print(results.metrics.to_string(index=False, float_format="{:.3f}".format))
    print(f"\n{len(results.subjects)} subjects in {len(results.groups)} groups; excluded.csv lists who is out and why.")
    print(f"The results are in {results.path}")


def main() -> None:
    try:
        commands(prog_name="mvtc")
    except InputError as error:
        sys.exit(f"Error: {error}")
