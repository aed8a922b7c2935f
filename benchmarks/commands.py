"""Whole commands, and the large inputs that they are tried on."""

import json
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil


def command(*arguments: object) -> tuple[float, float]:
    """Seconds, and the peak gigabytes of all its processes."""
    start, peak = time.perf_counter(), 0
    quiet = subprocess.DEVNULL
    with subprocess.Popen([sys.executable, "-m", "mvtc", *map(str, arguments)], stdout=quiet, stderr=quiet) as process:
        while True:
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.25)
                break
            with suppress(psutil.Error):
                parent = psutil.Process(process.pid)
                peak = max(peak, sum(member.memory_info().rss for member in [parent, *parent.children(recursive=True)]))
    if process.returncode:
        raise RuntimeError(f"mvtc {arguments} failed.")
    return time.perf_counter() - start, peak / 1e9


def settings_file(folder: Path, **settings: object) -> Path:
    (path := folder / f"settings-{time.monotonic_ns()}.json").write_text(json.dumps(settings))
    return path


def synthetic_cohort(folder: Path, n_subjects: int, n_regions: int) -> Path:
    """Series of 200 volumes with network structure, at 17 sites as in ABIDE."""
    folder.mkdir()
    random, ids = np.random.default_rng(0), 50000 + np.arange(n_subjects)
    networks = 0.8 * (np.arange(n_regions) % 8 == np.arange(8)[:, None])
    people = {
        "subject": ids,
        "site": random.integers(0, 17, n_subjects).astype(str),
        "age": random.uniform(7, 40, n_subjects),
        "sex": random.choice(["F", "M"], n_subjects, p=[0.15, 0.85]),
        "dx": random.choice(["ASD", "control"], n_subjects),
    }
    pd.DataFrame(people).to_csv(folder / "phenotypes.csv")
    for subject in ids:
        shared = random.standard_normal((200, 8)) @ (networks + random.normal(0, 0.15, networks.shape))
        series = shared + random.standard_normal((200, n_regions))
        np.save(folder / f"{subject}.npy", (series + np.roll(series, 1, axis=0)).astype(np.float32))
    return folder
