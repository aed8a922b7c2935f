"""The mvtc command. Each subcommand imports what it needs, so that --help answers at once."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from mvtc.errors import InputError

if TYPE_CHECKING:
    from mvtc.results.base import Results
    from mvtc.runs.settings import Settings

commands = typer.Typer(
    help="Classify autism from brain imaging, and inspect the connections behind the result.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Folder = Annotated[Path, typer.Argument(help="Region time series and a phenotype table; subfolders are searched.")]
Phenotypes = Annotated[Path | None, typer.Option(help="The phenotype table, if it is not the one in FOLDER.")]
Atlas = Annotated[Path | None, typer.Option(help="A label image or a table of coordinates. AAL is built in.")]
RunPath = Annotated[Path, typer.Argument(help="A finished run's folder.")]
Out = Annotated[Path, typer.Option(help="A new folder for the results, or an unfinished run to resume.")]
Sites = Annotated[str | None, typer.Option(help="Sites to use, such as NYU,UM_1. Default: all.")]
Seed = Annotated[int | None, typer.Option(help="Seeds the folds. Default: 0.")]
SettingsFile = Annotated[Path | None, typer.Option(help="A JSON file of settings; other options override it.")]
Preset = Annotated[str | None, typer.Option(help="quick, standard (default) or paper.")]
Scheduler = Annotated[str | None, typer.Option(help="A Dask scheduler's address. Default: this computer.")]
Methods = Annotated[str | None, typer.Option(help="Method names separated by commas, or all.")]


def _listed(text: str | None) -> list[str] | None:
    return None if text is None else [item.strip() for item in text.split(",") if item.strip()]


@commands.command()
def app(
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="Default: 8501 or the next free.")] = None,
    address: Annotated[str, typer.Option(help="Another address needs MVTC_PASSWORD and --root.")] = "127.0.0.1",
    name: Annotated[list[str] | None, typer.Option(help="A host name under which others reach it.")] = None,
    root: Annotated[Path | None, typer.Option(help="The one folder that the dashboard may read.")] = None,
) -> None:
    """Open the dashboard. By default it listens on this computer only."""
    from mvtc.ui.server import serve

    serve(port, address, name or [], root)


@commands.command()
def check(folder: Folder, phenotypes: Phenotypes = None, atlas: Atlas = None, settings: SettingsFile = None) -> None:
    """Print the cohort by site, sex and diagnosis, and the exclusions."""
    from mvtc.cohort.summary import describe

    source = {"folder": folder, "phenotypes": phenotypes, "atlas": atlas}
    print(describe(_settings(settings, "connectivity", source, {}).source.load()))


@commands.command()
def run(
    folder: Folder,
    out: Out,
    phenotypes: Phenotypes = None,
    atlas: Atlas = None,
    sites: Sites = None,
    seed: Seed = None,
    settings: SettingsFile = None,
    groups: Annotated[str | None, typer.Option(help="auto (default), table1, or a CSV file of groups.")] = None,
    preset: Preset = None,
    methods: Methods = None,
    scheduler: Scheduler = None,
    leave_site_out: Annotated[bool, typer.Option("--leave-site-out", help="Test on each institution in turn.")] = False,
    permutations: Annotated[int | None, typer.Option(help="Shuffles for a permutation test. Default: none.")] = None,
    remove: Annotated[str | None, typer.Option(help="Effects to remove, of site,age,sex,motion.")] = None,
    max_motion: Annotated[float | None, typer.Option(help="Exclude subjects who move more, in mm.")] = None,
) -> None:
    """Validate the methods on a cohort, and write metrics, predictions and ranked edges."""
    from mvtc.study.groups import read_groups

    chosen = groups if groups in (None, "auto", "table1") else read_groups(Path(str(groups)))
    options: dict[str, Any] = {
        "sites": _listed(sites),
        "seed": seed,
        "scheduler": scheduler,
        "groups": chosen,
        "preset": preset,
        "methods": _listed(methods),
    }
    options |= {"leave_site_out": leave_site_out or None, "permutations": permutations}
    options |= {"remove": _listed(remove), "max_motion": max_motion}
    _run_to_end(
        _settings(settings, "connectivity", {"folder": folder, "phenotypes": phenotypes, "atlas": atlas}, options), out
    )


@commands.command()
def dictionary(
    inputs: Annotated[
        list[Path],
        typer.Argument(help="One table or folder an instance; or one folder that holds them; or one array file."),
    ],
    out: Out,
    phenotypes: Phenotypes = None,
    atlas: Atlas = None,
    sites: Sites = None,
    seed: Seed = None,
    settings: SettingsFile = None,
    preset: Preset = None,
    methods: Methods = None,
    scheduler: Scheduler = None,
) -> None:
    """Validate BS-SDL and its SVM comparisons on half-and-half splits, and learn its atoms."""
    options = {
        "sites": _listed(sites),
        "seed": seed,
        "scheduler": scheduler,
        "preset": preset,
        "methods": _listed(methods),
    }
    _run_to_end(
        _settings(settings, "dictionary", {"instances": inputs, "phenotypes": phenotypes, "atlas": atlas}, options), out
    )


@commands.command()
def extract(
    folder: Annotated[Path, typer.Argument(help="4-D scans in MNI space, or ready series with motion files.")],
    out: Out,
    atlas: Atlas = None,
    phenotypes: Phenotypes = None,
    settings: SettingsFile = None,
    scheduler: Scheduler = None,
) -> None:
    """Turn fMRI scans into cleaned, scrubbed region series. OUT then opens as a cohort."""
    _run_to_end(
        _settings(
            settings,
            "functional",
            {"folder": folder, "phenotypes": phenotypes, "atlas": atlas},
            {"scheduler": scheduler},
        ),
        out,
    )


@commands.command()
def register(
    folder: Annotated[Path, typer.Argument(help="Brain-extracted T1 scans, or tissue maps in native space.")],
    out: Out,
    phenotypes: Phenotypes = None,
    settings: SettingsFile = None,
    scheduler: Scheduler = None,
) -> None:
    """Turn T1 scans into tissue density maps at several smoothness levels, for `mvtc dictionary OUT`."""
    _run_to_end(
        _settings(
            settings,
            "anatomical",
            {"folder": folder, "phenotypes": phenotypes},
            {"scheduler": scheduler},
        ),
        out,
    )


@commands.command()
def predict(
    run: RunPath,
    folder: Folder,
    out: Annotated[Path | None, typer.Option(help="A new CSV file for the scores. Default: print them.")] = None,
    phenotypes: Annotated[Path | None, typer.Option(help="Age, sex and site; no diagnosis is needed.")] = None,
    method: Annotated[str | None, typer.Option(help="Default: the run's first method.")] = None,
) -> None:
    """Score new people with a saved run's model. For research, not for diagnosis."""
    from mvtc.results.scoring import score_folder
    from mvtc.runs.storage import to_csv, write_new

    scores, excluded = score_folder(_finished(run), folder, phenotypes, method)
    for subject, reason in excluded[["subject", "reason"]].to_numpy():
        print(f"Not scored: {subject}: {reason}", file=sys.stderr)
    write_new(out, to_csv(scores)) if out else print(to_csv(scores), end="")
    print("These scores are for research. They are not a diagnosis.", file=sys.stderr)


@commands.command()
def report(run: RunPath, out: Annotated[Path, typer.Option(help="A new .html file, or .zip for the tables.")]) -> None:
    """Write a run's report, which opens offline; or its tables and BrainNet Viewer files."""
    from mvtc.figures.report import report
    from mvtc.results.export import bundle
    from mvtc.runs.storage import write_new

    write_new(out, (bundle if out.suffix.lower() == ".zip" else report)(_finished(run)))


def _finished(path: Path) -> "Results":
    from mvtc.results.base import Results

    results = Results(path)
    if not (results.manifest and results.status.state == "finished" and results.settings.analysis == "connectivity"):
        raise InputError(f"{path} is not a finished run of `mvtc run`. Resume it, or give another.")
    return results


def _settings(file: Path | None, analysis: str, source: dict[str, Any], options: dict[str, Any]) -> "Settings":
    """The settings of the file, if any, with the options that were given on top."""
    from mvtc.runs.settings import Settings

    def given(values: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in values.items() if value is not None}

    base = Settings.read(file, analysis=analysis) if file else Settings.checked({"analysis": analysis})
    reading = dict(base.source.reading) | given({"atlas": source.pop("atlas", None)})
    return base.changed(source=dict(base.source) | given(source) | {"reading": reading}, **given(options))


def _run_to_end(settings: "Settings", out: Path) -> None:
    from mvtc.runs.execution import run_study
    from mvtc.runs.progress import CancelledError

    with typer.progressbar(length=1000, label="Running", file=sys.stderr) as bar:
        try:
            results = run_study(settings, out, lambda status: bar.update(round(1000 * status.progress) - bar.pos))
        except (CancelledError, KeyboardInterrupt):
            sys.exit("\nStopped. The same command resumes the run.")
    if settings.prepares_images:
        from mvtc.runs.jobs.images import quality_of

        print(quality_of(results).drop(columns="file").to_string(index=False, na_rep="", float_format="{:.2f}".format))
        print(f"\n{results.path} opens as a cohort.")
        return
    print(results.metrics.to_string(index=False, float_format="{:.3f}".format))
    if settings.permutations:
        print(f"\n{results.permutation_test.to_string(index=False, float_format='{:.3f}'.format)}")
    print(f"\n{len(results.subjects)} subjects took part; excluded.csv lists who did not, and why.")
    for warning in results.warnings:
        print(f"Warning: {warning}", file=sys.stderr)
    print(f"The results are in {results.path}")


def main() -> None:
    try:
        commands(prog_name="mvtc")
    except InputError as error:
        sys.exit(f"Error: {error}")
