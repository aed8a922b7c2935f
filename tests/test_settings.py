"""An option either works or is refused."""

import json

import numpy as np
import pytest

import mvtc
from tests.builders import abide_table, small_cohort, write_cohort
from tests.test_runs import command

TINY = {"preset": "quick", "dictionary": {"fixed": {"n_atoms": 2}}, "methods": ["bs-sdl"]}


@pytest.fixture
def instances(tmp_path):
    cohort = small_cohort(24)
    abide_table(cohort).to_csv(tmp_path / "phenotypes.csv", index=False)
    np.savez(
        tmp_path / "x.npz", X=np.random.default_rng(0).normal(size=(24, 2, 5)), subject=list(cohort.subjects.index)
    )
    return {"instances": [tmp_path / "x.npz"], "phenotypes": tmp_path / "phenotypes.csv"}


def test_instances_are_trained_on_without_naming_the_job(instances, tmp_path):
    results = mvtc.run_study(mvtc.Settings(source=instances, repeats=1, **TINY), tmp_path / "out")
    assert (len(results.subjects), results.synthetic, results.settings.analysis) == (24, False, "dictionary")


def test_bs_sdl_leaves_each_site_out_once(instances, tmp_path):
    predictions = mvtc.run_study(
        mvtc.Settings(source=instances, leave_site_out=True, **TINY), tmp_path / "out"
    ).predictions
    assert predictions["subject"].is_unique
    assert predictions.groupby("fold")["site"].unique().map(list).tolist() == [["East"], ["West_1"]]


@pytest.mark.parametrize(
    ("fields", "key"),
    [
        ({"analysis": "connectivity", "source": {"instances": ["x.npz"]}}, "source.instances"),
        ({"analysis": "connectivity", "source": {"demo": "anatomy"}}, "source.demo"),
        ({"dictionary": {"fixed": {"n_atoms": 2}}}, "dictionary"),
        ({"functional": {"scrub_mm": None}}, "functional"),
        ({"source": {"phenotypes": "table.csv"}}, "source.phenotypes"),
        ({"source": {"reading": {"only": "aal"}}}, "source.reading"),
        ({"leave_site_out": True, "repeats": 5}, "repeats"),
        ({"analysis": "dictionary", "remove": ["site"]}, "remove"),
        ({"analysis": "dictionary", "groups": "table1"}, "groups"),
        ({"analysis": "dictionary", "sparse": {"gamma": 1}}, "sparse"),
        ({"source": {"instances": ["x.npz"], "folder": "series"}}, "source.folder"),
        ({"source": {"folder": "series", "demo": "anatomy"}}, "source.demo"),
        ({"analysis": "timing", "permutations": 9}, "permutations"),
        ({"analysis": "timing", "scheduler": "tcp://127.0.0.1:1"}, "scheduler"),
        ({"analysis": "functional", "sites": ["NYU"]}, "sites"),
        ({"analysis": "functional", "max_motion": 0.2}, "max_motion"),
        ({"analysis": "anatomical", "source": {"reading": {"atlas": "aal.nii"}}}, "source.reading.atlas"),
    ],
)
def test_an_option_that_would_be_ignored_is_refused_by_name(fields, key):
    with pytest.raises(mvtc.InputError, match=f"The setting {key} would have no effect"):
        mvtc.Settings(**fields)
    assert mvtc.Settings.without_idle_keys(fields) == mvtc.Settings(
        **mvtc.Settings.without_idle_keys(fields).model_dump()
    )


def test_a_reading_that_these_instances_would_ignore_is_refused(instances, tmp_path):
    with pytest.raises(mvtc.InputError, match="only would have no effect"):
        mvtc.run_study(mvtc.Settings(source=instances | {"reading": {"only": "aal"}}), tmp_path / "out")


def test_other_jobs_keys_are_accepted_at_their_defaults():
    others = {"functional": {"band_hz": [0.005, 0.1]}, "dictionary": {}, "source": {"instances": []}}
    assert mvtc.Settings(**others) == mvtc.Settings()
    assert mvtc.Settings(analysis="dictionary", remove=[], groups="auto") == mvtc.Settings(analysis="dictionary")


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"sed": 1}, "no setting named sed"),
        ({"sparse": {"gama": 1}}, "no setting named sparse.gama"),
        ({"seed": "one"}, "seed cannot be used.*not 'one'"),
        ({"analysis": "everything"}, "no analysis 'everything'"),
        ({"source": "folder"}, "source cannot be used"),
        ({"groups": [{"sex": "X"}]}, "groups.0.sex cannot be used"),
        ({"groups": "tabel1"}, "groups cannot be used.*'auto' or 'table1'"),
        ({"methods": ["bs-sdl"]}, "no method 'bs-sdl'"),
    ],
)
def test_a_bad_value_is_an_input_error_that_names_its_key(fields, message):
    with pytest.raises(mvtc.InputError, match=message):
        mvtc.Settings(**fields)


def test_the_command_completes_a_settings_file_before_checking_it(tmp_path):
    folder = write_cohort(tmp_path / "cohort", small_cohort())
    table = (folder / "phenotypes.csv").rename(tmp_path / "elsewhere.csv")
    (file := tmp_path / "settings.json").write_text(
        json.dumps({"source": {"phenotypes": str(table)}, "preset": "quick"})
    )
    done = command("run", folder, "--settings", file, "--methods", "covariates", "--out", tmp_path / "out")
    assert "60 subjects took part" in done.stdout, done.stderr
    assert (
        "preset would have no effect" in command("extract", folder, "--settings", file, "--out", tmp_path / "x").stderr
    )
