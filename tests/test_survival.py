"""Runs outlive what happens around them."""

import errno
import os
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pandas as pd
import pytest

import mvtc
from mvtc.cohort.abide import download_abide
from mvtc.runs import workspace
from mvtc.runs.execution import execute
from mvtc.runs.folder import RunFolder
from mvtc.runs.worker import start_worker
from tests.builders import abide_table, small_cohort, small_settings, write_cohort
from tests.test_runs import command, wait_until


def long_settings(folder):
    return small_settings(source={"folder": folder}, repeats=6, methods=["sparse-mvtc-e", "covariates"])


def finished_folds(run):
    return {path.name: path.stat().st_mtime_ns for path in (run.path / "folds").glob("*.npz")}


def assert_same_results(first, second):
    for name in ("predictions.csv", "edges.csv"):
        assert (first.path / name).read_bytes() == (second.path / name).read_bytes()


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    folder = write_cohort(tmp_path_factory.mktemp("cohort"), small_cohort())
    return mvtc.run_study(long_settings(folder), tmp_path_factory.mktemp("whole"))


def test_a_killed_worker_shows_as_dead_and_resumes_while_another_run_goes_on(whole):
    run, other = (workspace.new_run(whole.settings, "same name") for _ in range(2))
    worker, bystander = start_worker(run), start_worker(other)
    wait_until(lambda: len(finished_folds(run)) >= 3)
    worker.kill()
    worker.wait()
    assert run.status.state == "interrupted"
    kept = finished_folds(run)
    assert len(kept) < 61
    # Two tabs both press Resume.
    for process in [start_worker(run), start_worker(run), bystander]:
        process.wait(120)
    assert run.status.state == other.status.state == "finished"
    assert kept.items() <= finished_folds(run).items()
    assert_same_results(run, whole)
    assert_same_results(other, whole)


def test_a_full_disk_loses_no_finished_fold(whole, tmp_path, monkeypatch):
    run, fsync = RunFolder.create(tmp_path / "run", whole.settings), os.fsync

    def failing(descriptor):
        if len(finished_folds(run)) >= 5:
            raise OSError(errno.ENOSPC, "No space left on device")
        fsync(descriptor)

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", failing)
        with pytest.raises(mvtc.InputError, match="No space left"):
            execute(run)
    assert run.status.state == "interrupted"
    assert len(list((run.path / "folds").iterdir())) == 5
    # A fold that a copy has cut short is done again.
    next((run.path / "folds").iterdir()).write_bytes(b"PK")
    assert_same_results(mvtc.run_study(whole.settings, run.path), whole)


def test_all_of_abide_runs_in_automatic_groups_without_nan(real_data, tmp_path):
    assert command("run", real_data / "abide", "--preset", "quick", "--out", tmp_path).returncode == 0
    assert len(pd.read_csv(tmp_path / "subjects.csv")) == 630
    for name in ("metrics", "predictions", "edges"):
        assert pd.read_csv(tmp_path / f"{name}.csv").notna().all(axis=None)


class Mirror(SimpleHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        if len(self.server.asked) > self.server.patience:
            self.send_error(500)
        else:
            super().do_GET()

    def log_message(self, *_):
        pass


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """ABIDE's layout on loopback. One subject has no file name, one has no file, and all failed the visual check."""
    cohort, root = small_cohort(12), tmp_path / "mirror"
    (folder := root / "Outputs/dparsf/filt_global/rois_aal").mkdir(parents=True)
    names = [f"East_00{subject}" for subject in cohort.subjects.index]
    table = abide_table(cohort).assign(FILE_ID=["no_filename", *names[1:]], qc_rater_1="fail")
    table.to_csv(root / "Phenotypic_V1_0b_preprocessed1.csv")
    for name, scan in zip(names[2:], cohort.scans[2:], strict=True):
        np.savetxt(folder / f"{name}_rois_aal.1D", scan)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Mirror, directory=root)) as server:
        server.asked, server.patience = [], 1000
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("MVTC_ABIDE_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        yield server
        server.shutdown()


def test_a_broken_download_says_so_and_resumes(mirror, tmp_path):
    mirror.patience = 4
    with pytest.raises(mvtc.InputError, match="cannot be reached"):
        download_abide(tmp_path / "data", ["East"])
    mirror.asked, mirror.patience, steps = [], 1000, []
    got = download_abide(tmp_path / "data", ["East"], on_subject=lambda done, total: steps.append(done / total))
    assert not any("50005" in path for path in mirror.asked)
    assert steps == [0, 0.2, 0.4, 0.6, 0.8]
    assert got.n_unavailable == 2
    assert list(mvtc.load_cohort(got.folder, got.phenotypes, only=got.only).subjects.index) == [
        "50005",
        "50006",
        "50009",
        "50010",
    ]
