"""Synthetic runs and settings, as each released format stored them."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mvtc
from mvtc.figures.report import report
from mvtc.results.connections import connections
from mvtc.results.scoring import score_member
from mvtc.runs import workspace


@pytest.fixture(params=[1])
def stored(request, tmp_path):
    shutil.unpack_archive(Path(__file__).parent / f"stored/synthetic-format-{request.param}.zip", tmp_path / "home")
    return tmp_path / "home"


@pytest.mark.parametrize("analysis", ["connectivity", "dictionary"])
def test_a_run_opens_with_the_figures_that_it_wrote(stored, analysis):
    run = mvtc.Results(stored / analysis)
    assert run.status.state == "finished"
    pd.testing.assert_frame_equal(run.metrics, pd.read_csv(run.path / "metrics.csv"))


@pytest.mark.parametrize("method", ["sparse-mvtc-e", "kernel-mvmt"])
def test_its_models_give_the_scores_that_it_stored(stored, method):
    run = mvtc.Results(stored / "connectivity")
    for subject, score in run.predictions.query("method == @method")[["subject", "score"]].to_numpy()[::7]:
        scored = score_member(run, method, subject)
        assert scored.scores[0] == pytest.approx(score, abs=1e-4)
        assert len(scored.contributions()) == 12
    assert connections(run, method).loc[0, ["roi1", "roi2"]].tolist() == ["Precentral_R", "Frontal_Mid_L"]


def test_its_report_dictionary_and_settings_open(stored):
    run = mvtc.Results(stored / "connectivity")
    assert "Right precentral gyrus" in report(run)
    assert workspace.last_settings() == run.settings
    assert np.linalg.norm(mvtc.Results(stored / "dictionary").dictionary.atoms) > 0
