"""What is typed on a page: numbers, the words of messages, and what is remembered of it."""

import json

import pytest

import mvtc
from mvtc.paths import home
from mvtc.runs import remembered
from mvtc.study.groups import Group, groups_table, read_groups
from mvtc.ui.labels import in_page_words
from mvtc.ui.numbers import as_text, typed_number, typed_numbers


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0,05; 0,2", [0.05, 0.2]),
        ("0,05, 0,2", [0.05, 0.2]),
        ("0,05 0,2", [0.05, 0.2]),
        ("0.03,0.1", [0.03, 0.1]),
        ("10, 100,", [10, 100]),
        ("10,30,100", [10, 30, 100]),
        ("0,2", [0.2]),
        ("1e-3;1", [0.001, 1]),
    ],
)
def test_lists_with_decimal_points_or_commas(text, expected):
    assert typed_numbers(text, "γ") == expected
    assert typed_numbers(as_text(expected), "γ") == expected


@pytest.mark.parametrize(
    "text", ["", "10,30", "0,05,0,2", "0.1, 0,2", "1; 1,000", "1,10, 100", "0,5,1,5", "1 000", "nan", "1_0", "0.1; x"]
)
def test_an_ambiguous_or_wrong_list_is_refused(text):
    with pytest.raises(mvtc.InputError, match="“γ”"):
        typed_numbers(text, "γ")


def test_a_number_with_a_decimal_comma():
    assert [typed_number(text, "γ") for text in (" 0,2", "0,125", "12,5")] == [0.2, 0.125, 12.5]


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"sparse": {"gammas": [-1]}}, "“Sparsity γ to try” cannot be used: it should be greater than or equal to 0."),
        ({"methods": []}, "“Methods” cannot be used: it should have at least 1 item."),
        ({"groups": [{"age_above": 9, "age_up_to": 8}]}, "“Older than” (9) must be less than “Up to age” (8)"),
    ],
)
def test_messages_name_fields_as_the_page_does(fields, expected):
    with pytest.raises(mvtc.InputError) as fault:
        mvtc.Settings(**fields)
    assert expected in in_page_words(str(fault.value))
    assert (
        in_page_words("Keep one, or set 'only' to 'sites'.")
        == "Keep one, or set “Only files whose path holds” to 'sites'."
    )


def test_each_cohort_keeps_its_own_choices_and_a_tab_writes_only_what_it_changed(tmp_path):
    groups, stale = (Group(sex="F"), Group(sex="M")), mvtc.Settings(source={"folder": tmp_path})
    remembered.remember_settings(stale.changed(groups=groups, max_motion=0.2, seed=3))
    remembered.remember_settings(stale.changed(sparse={"gamma": 0.7}), ["sparse.gamma"])
    assert remembered.last_settings() == stale.changed(groups=groups, max_motion=0.2, seed=3, sparse={"gamma": 0.7})
    remembered.remember_settings(stale, ["groups"])
    remembered.remember_settings(mvtc.Settings(), ["source"])
    assert (remembered.last_settings().max_motion, remembered.own_groups(None)) == (None, ())
    assert (remembered.choices_for(tmp_path)["max_motion"], remembered.own_groups(tmp_path)) == (0.2, groups)


def test_a_stale_tab_does_not_reopen_its_cohort_and_closing_one_keeps_the_model(tmp_path):
    stale = mvtc.Settings(source={"folder": tmp_path}, seed=5)
    remembered.remember_settings(stale)
    remembered.forget_cohorts_in(tmp_path)
    remembered.remember_settings(stale.changed(preset="paper"), ["preset"])
    assert remembered.last_settings() is None
    assert remembered.stored_settings() == mvtc.Settings(seed=5, preset="paper")


def test_a_site_with_a_comma_survives_the_table_of_groups(tmp_path):
    groups = (Group(sites=("Boston, MA", "a; b", "New York")),)
    groups_table(groups).to_csv(tmp_path / "groups.csv", index=False)
    assert read_groups(tmp_path / "groups.csv") == groups


@pytest.mark.parametrize("stored", ["{", '{"source": {}, "seed": "x", "sparse": 3, "cohorts": 1}'])
def test_a_spoilt_settings_file_is_written_anew(stored):
    home().mkdir()
    (home() / "settings.json").write_text(stored)
    remembered.remember_settings(settings := mvtc.Settings(sparse={"gamma": 0.7}), ["sparse.gamma"])
    assert remembered.last_settings() == settings
    assert json.loads((home() / "settings.json").read_text())["seed"] == 0
