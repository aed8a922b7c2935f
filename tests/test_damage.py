"""Damaged runs, and places that cannot be read or written. Permissions and Windows are mocked."""

import errno
import io
import os
import shutil
import subprocess
import sys
import zipfile
from functools import partial
from pathlib import Path
from unittest.mock import MagicMock

import numpy as np
import pandas as pd
import pytest

import mvtc
from mvtc.figures.report import report
from mvtc.results.export import bundle
from mvtc.runs import precompiling, storage
from mvtc.runs.execution import execute
from mvtc.runs.folder import RunFolder
from mvtc.runs.worker import start_worker
from tests.builders import small_cohort, small_settings, write_cohort
from tests.test_images import extract, scans, write_scan  # noqa: F401
from tests.test_runs import command
from tests.test_stored_formats import contents, edit_json
from tests.test_survival import assert_same_results

DENIED = PermissionError(errno.EACCES, "Permission denied")


def flip_a_byte(path):
    content = bytearray(path.read_bytes())
    # In an archive, the middle may be a header's unused date; the first array's contents are not.
    content[content.index(b"NUMPY") + 127 if path.suffix == ".npz" else len(content) // 2] ^= 1
    path.write_bytes(content)


def cut_short(path):
    path.write_bytes(b"".join(path.read_bytes().splitlines(keepends=True)[:-1]))


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    folder = write_cohort(tmp_path_factory.mktemp("cohort"), small_cohort())
    settings = small_settings(source={"folder": folder}, preset="quick", permutations=1)
    return mvtc.run_study(settings, tmp_path_factory.mktemp("whole"))


@pytest.fixture
def copy(whole, tmp_path):
    return shutil.copytree(whole.path, tmp_path / "run")


@pytest.mark.parametrize("damage", [flip_a_byte, cut_short, Path.unlink, np.savez], ids=lambda how: how.__name__)
@pytest.mark.parametrize("name", ["folds/repeat001-fold03.npz", "folds/refit.npz", "study.npz"])
def test_damaged_arrays_are_noticed_never_exported_and_computed_again(whole, copy, name, damage):
    opened_before = mvtc.Results(copy)
    damage(copy / name)
    for use in (lambda: mvtc.Results(copy), lambda: bundle(opened_before), lambda: report(opened_before)):
        with pytest.raises(mvtc.InputError, match=f"{Path(name).name} is missing or damaged"):
            use()
    assert_same_results(mvtc.run_study(whole.settings, copy), whole)
    assert not list(copy.glob("*.damaged*"))


@pytest.mark.parametrize("damage", [flip_a_byte, cut_short, Path.unlink], ids=lambda how: how.__name__)
def test_a_damaged_table_is_noticed_never_exported_and_written_again(whole, copy, damage):
    damage(copy / "subjects.csv")
    damaged, folds = contents(copy).get(copy / "subjects.csv"), contents(copy / "folds")
    results, expected = mvtc.Results(copy), (whole.path / "subjects.csv").read_bytes()
    assert results.damaged_tables() == ["subjects.csv"]
    assert zipfile.ZipFile(io.BytesIO(bundle(results))).read("subjects.csv") == expected
    mvtc.run_study(whole.settings, copy)
    assert (copy / "subjects.csv").read_bytes() == expected
    assert contents(copy).get(copy / "subjects.csv.damaged1") == damaged
    assert contents(copy / "folds") == folds


def test_the_commands_name_the_damage_and_a_whole_run_is_left_alone(whole, copy, tmp_path):
    again = ["run", whole.settings.source.folder, "--settings", whole.path / "settings.json", "--out", copy]
    cut_short(copy / "metrics.csv")
    assert "metrics.csv is missing or damaged" in command("report", copy, "--out", tmp_path / "tables.zip").stderr
    assert command(*again).returncode == 0
    before = contents(copy)
    assert "finished and whole" in command(*again).stderr
    assert contents(copy) == before


def test_damaged_atoms_and_quality_tables_are_computed_again(scans, tmp_path):  # noqa: F811
    np.savez(path := tmp_path / "x.npz", X=np.random.default_rng(0).normal(size=(24, 2, 5)), y=np.resize([1, -1], 24))
    dictionary = mvtc.run_study(
        mvtc.Settings(source={"instances": [path]}, preset="quick", repeats=1), tmp_path / "sdl"
    )
    write_scan(scans, "101")
    series, _ = extract(scans)
    for run, name in [
        (dictionary, "atoms.npz"),
        (series, "quality.json"),
        (series, "cohort/phenotypes.csv"),
        (series, "cohort/101/run-1.1D"),
        (series, "cohort/preparation.json"),
        (series, "files.csv"),
    ]:
        expected = (run.path / name).read_bytes()
        (run.path / name).write_bytes(expected[:-20])
        mvtc.run_study(run.settings, run.path)
        assert (run.path / name).read_bytes() == expected


def test_a_damaged_study_is_not_computed_again_from_changed_input(tmp_path):
    folder = write_cohort(tmp_path / "cohort", small_cohort())
    run = mvtc.run_study(
        small_settings(source={"folder": folder}, preset="quick", methods=["covariates"]), tmp_path / "run"
    )
    cut_short(run.path / "study.npz")
    cut_short(next((folder / "series").iterdir()))
    before = contents(run.path)
    with pytest.raises(mvtc.InputError, match="The input has changed"):
        mvtc.run_study(run.settings, run.path)
    assert contents(run.path) == before


def test_a_fold_in_the_wrong_place_is_damaged(whole, copy):
    shutil.copy(copy / "folds/repeat001-fold01.npz", copy / "folds/repeat001-fold02.npz")
    with pytest.raises(mvtc.InputError, match=r"fold02\.npz is missing or damaged"):
        mvtc.Results(copy)
    assert_same_results(mvtc.run_study(whole.settings, copy), whole)


def test_another_path_to_the_same_input_mends_a_run_and_another_setting_is_named(whole, copy):
    (copy / "metrics.csv").unlink()
    folder = whole.settings.source.folder
    with pytest.raises(mvtc.InputError, match=r"other settings \(seed\)"):
        mvtc.run_study(whole.settings.changed(seed=5), copy)
    assert_same_results(mvtc.run_study(whole.settings.changed(source={"folder": folder / "series/.."}), copy), whole)


def test_a_table_that_lacks_a_later_column_is_whole(copy):
    pd.read_csv(copy / "metrics.csv").drop(columns="auc").to_csv(copy / "metrics.csv", index=False)
    assert mvtc.Results(copy).damaged_tables() == []


def test_a_run_of_a_newer_format_is_never_resumed_or_written_to(whole, copy):
    edit_json(copy / "run.json", format=99)
    edit_json(copy / "status.json", state="cancelled")
    (copy / "worker.lock").unlink(missing_ok=True)
    before, run = contents(copy), RunFolder(copy)
    for use in (mvtc.Results, partial(mvtc.run_study, whole.settings)):
        with pytest.raises(mvtc.InputError, match="newer mvtc"):
            use(copy)
    for use in (execute, start_worker, RunFolder.delete, partial(RunFolder.rename, name="new")):
        with pytest.raises(mvtc.InputError, match="newer mvtc"):
            use(run)
    assert contents(copy) == before


@pytest.mark.parametrize("n_written", range(5))
def test_a_failed_first_write_names_its_cause_and_the_same_call_then_works(whole, tmp_path, monkeypatch, n_written):
    written = []

    def fill_up(descriptor):
        if len(written) == n_written:
            raise OSError(errno.ENOSPC, "No space left on device")
        written.append(descriptor)

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fill_up)
        with pytest.raises(mvtc.InputError, match="No space left"):
            mvtc.run_study(whole.settings, tmp_path / "out")
    assert_same_results(mvtc.run_study(whole.settings, tmp_path / "out"), whole)


def deny(monkeypatch, module, function, is_denied):
    allowed = getattr(module, function)

    def guarded(path, *rest, **options):
        if is_denied(str(path), *rest):
            raise PermissionError(errno.EACCES, "Permission denied", str(path))
        return allowed(path, *rest, **options)

    monkeypatch.setattr(module, function, guarded)


def test_a_read_only_run_opens_and_resuming_it_names_the_cause(whole, copy, monkeypatch):
    edit_json(copy / "status.json", state="running")
    deny(monkeypatch, io, "open", lambda path, mode="r", *_: "r" not in mode)
    deny(monkeypatch, os, "open", lambda path, flags, *_: flags & (os.O_RDWR | os.O_WRONLY))
    assert len(mvtc.Results(whole.path).metrics) == 12
    assert RunFolder(copy).status.state == "interrupted"
    for resume in (
        lambda: mvtc.run_study(whole.settings, copy),
        lambda: execute(RunFolder(copy)),
        lambda: start_worker(RunFolder(copy)),
    ):
        with pytest.raises(mvtc.InputError, match=r"run cannot be written \(Permission denied"):
            resume()


def test_an_unreadable_subfolder_is_named_not_taken_for_missing_files(whole, monkeypatch):
    deny(monkeypatch, os, "scandir", lambda path: path.endswith("series"))
    with pytest.raises(mvtc.InputError, match=r"series cannot be read \(Permission denied"):
        mvtc.load_cohort(whole.settings.source.folder)
    deny(monkeypatch, io, "open", lambda path, *_: "folds" in path)
    with pytest.raises(mvtc.InputError, match=r"folds.*cannot be read \(Permission denied"):
        mvtc.Results(whole.path)


def test_without_a_writable_cache_folder_the_solver_runs_uncached(whole):
    script = (
        "import sys, tempfile\n"
        "def refuse(*_, **__): raise PermissionError\n"
        "tempfile.TemporaryFile = refuse\n"
        "import mvtc\n"
        "print(mvtc.solve_mvtc([[1.0], [2.0]], [1, -1], [0, 1], [1], [(0.1, 0.1, 0)]).converged.all())\n"
        "from mvtc.cli import main\n"
        "main()"
    )
    done = subprocess.run([sys.executable, "-c", script, "check", whole.settings.source.folder], capture_output=True)
    assert done.stdout.startswith(b"True\n60 subjects"), done.stderr


@pytest.mark.parametrize("n_refusals", [1, 8], ids=["for a moment", "past all retries"])
def test_a_page_that_holds_the_status_open_on_windows_ends_no_run(whole, tmp_path, monkeypatch, n_refusals):
    replace, refusals = os.replace, [DENIED] * n_refusals

    def as_on_windows(source, target):
        if refusals and Path(target).name == "status.json" and (tmp_path / "out/study.npz").exists():
            raise refusals.pop()
        replace(source, target)

    monkeypatch.setattr(storage, "_RETRY_SECONDS", [0] * 5)
    monkeypatch.setattr(os, "replace", as_on_windows)
    assert_same_results(mvtc.run_study(whole.settings, tmp_path / "out"), whole)
    assert not refusals


def test_on_windows_the_worker_leaves_the_console_and_the_compiler_has_no_pipe(copy, monkeypatch):
    monkeypatch.setattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0x200, raising=False)
    monkeypatch.setattr(subprocess, "CREATE_NO_WINDOW", 0x8000000, raising=False)
    monkeypatch.setattr(subprocess, "Popen", popen := MagicMock())
    start_worker(RunFolder(copy))
    assert popen.call_args.kwargs["creationflags"] == 0x8000200
    with precompiling.compiling_meanwhile():
        assert popen.call_args.kwargs["stdin"] == subprocess.DEVNULL
    popen.return_value.__enter__.return_value.kill.assert_called_once()
