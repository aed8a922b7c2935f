"""A real Dask scheduler and two worker processes, on loopback."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import nibabel
import numpy as np
import pytest
from distributed import Client

import mvtc
from mvtc.runs.folder import RunFolder
from tests.browser.driver import free_port
from tests.builders import small_cohort, write_cohort
from tests.test_images import scans, write_scan, write_t1, write_table  # noqa: F401
from tests.test_runs import command, wait_until
from tests.test_survival import assert_same_results, finished_folds, long_settings


@pytest.fixture
def cluster(tmp_path):
    def start(*arguments):
        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        return subprocess.Popen(
            [sys.executable, "-m", "dask", *arguments, *local], cwd=tmp_path, stderr=subprocess.DEVNULL
        )

    address = f"tcp://127.0.0.1:{(port := free_port())}"
    processes = [
        start("scheduler", "--port", str(port)),
        *(start("worker", address, "--nthreads", "1", "--no-nanny") for _ in range(2)),
    ]
    try:
        with Client(address, timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
        yield address, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_results_equal_the_local_ones_though_a_worker_is_killed(cluster, tmp_path, scans):  # noqa: F811
    address, workers = cluster
    settings = long_settings(write_cohort(tmp_path / "cohort", small_cohort())).changed(permutations=2)
    run = RunFolder(tmp_path / "cluster")
    with ThreadPoolExecutor() as background:
        running = background.submit(mvtc.run_study, settings.changed(scheduler=address), run.path)
        wait_until(lambda: running.done() or len(finished_folds(run)) >= 5)
        assert len(finished_folds(run)) < 63
        workers[0].kill()
        remote = running.result(timeout=180)
    local = mvtc.run_study(settings, tmp_path / "local")
    assert_same_results(remote, local)
    assert remote.permuted.equals(local.permuted)

    write_scan(scans, "101")
    done = command(
        "extract", scans, "--atlas", tmp_path / "atlas.nii.gz", "--out", tmp_path / "series", "--scheduler", address
    )
    assert "scrubbed 9 volumes" in done.stdout, done.stderr


def test_a_registration_equals_the_local_one(cluster, tmp_path):
    (folder := tmp_path / "in").mkdir()
    write_table(folder, ["101"])
    write_t1(folder / "sub-101_T1w.nii.gz", False, 0)
    settings = mvtc.Settings(analysis="anatomical", source={"folder": folder}, anatomical={"levels": 2, "voxel_mm": 6})
    remote, local = (
        nibabel.load(mvtc.run_study(where, tmp_path / name).path / "cohort/level02/101/grey.nii.gz").get_fdata()
        for name, where in {"remote": settings.changed(scheduler=cluster[0]), "local": settings}.items()
    )
    assert local.max() > 0.5
    np.testing.assert_allclose(remote, local, atol=1e-5)


def test_a_wrong_address_is_named_and_the_run_can_go_on_locally(tmp_path):
    arguments = [
        "run",
        write_cohort(tmp_path / "cohort", small_cohort()),
        "--out",
        tmp_path / "out",
        "--preset",
        "quick",
    ]
    assert "No Dask scheduler answers" in command(*arguments, "--scheduler", f"tcp://127.0.0.1:{free_port()}").stderr
    assert command(*arguments).returncode == 0
