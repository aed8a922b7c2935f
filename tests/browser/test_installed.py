"""The wheel works without the checkout."""

import os
import subprocess
import sys
import zipfile

from mvtc.bootstrap import CHECKOUT
from tests.browser.driver import Dashboard, Server
from tests.builders import small_cohort, write_cohort


def test_the_wheel_runs_a_study_and_serves_the_dashboard(chromium, tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=CHECKOUT, check=True
    )
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(site := tmp_path / "site")
    environment = {"PYTHONPATH": str(site)}

    def python(*arguments):
        done = subprocess.run(
            [sys.executable, *arguments], env=os.environ | environment, cwd=tmp_path, capture_output=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.decode()

    assert python("-c", "import mvtc.resources as r; print(r.APP_SCRIPT)").startswith(str(site))
    folder = write_cohort(tmp_path / "cohort", small_cohort())
    assert "covariates" in python(
        "-m", "mvtc", "run", folder, "--out", "out", "--preset", "quick", "--methods", "covariates"
    )
    with Server(tmp_path / "home", environment=environment) as server:
        app = Dashboard(chromium, server.url)
        app.open()
        app.click("Open the demo")
        app.shows("Subjects by site")
        app.page.context.close()
