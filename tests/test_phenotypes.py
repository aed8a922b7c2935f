"""A phenotype table gives the same subjects however it is saved."""

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mvtc
from mvtc.cohort.phenotype_columns import UnclearTableError
from mvtc.cohort.phenotypes import read_phenotypes
from tests.builders import abide_table, assert_connectomes, brain_like, people, write_cohort
from tests.test_formats import COHORT, assert_clean, scratch
from tests.test_layouts import save_all


@given(
    st.sampled_from([(",", "."), (";", ","), ("\t", "."), ("\t", ","), (",", ",")]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.sampled_from([str, str.lower, " {} ".format]),
    st.sampled_from(["", "Étude, 2024\n\n"]),
    st.sampled_from(["{}", "00{}", "sub-{}", "{}.0"]),
    st.sampled_from(["\n", "\r\n", "\n\n"]),
    st.sampled_from(["abide", "words"]),
)
def test_any_spelling_of_the_phenotypes_gives_the_same_subjects(marks, encoding, header, title, ids, ending, coding):
    expected = COHORT.subjects.replace("East", "Zürich").assign(motion=[np.nan, *COHORT.subjects["motion"][1:]])
    table = abide_table(COHORT).assign(SITE_ID=expected["site"], func_mean_fd=expected["motion"].fillna(-9999))
    table["SUB_ID"] = table["SUB_ID"].map(ids.format)
    if coding == "words":
        table = table.assign(
            DX_GROUP=table["DX_GROUP"].map({1: "Autism ", 2: "TD"}), SEX=table["SEX"].map({1: "m", 2: "Female"})
        )
        table.columns = ["site", "participant_id", "group", "age", "sex", "mean_fd"]
    text = table.rename(columns=header).to_csv(sep=marks[0], decimal=marks[1], index=False, lineterminator=ending)
    with scratch() as folder:
        (path := folder / "participants.tsv").write_bytes((title + text).encode(encoding))
        pd.testing.assert_frame_equal(read_phenotypes(path).subjects, expected)


def test_a_labs_excel_table_is_asked_about_then_mapped(tmp_path):
    folder = write_cohort(tmp_path, COHORT)
    (folder / "phenotypes.csv").unlink()
    table = abide_table(COHORT).set_axis(["Ort", "Nr.", "Gruppe", "Alter", "Geschlecht", "FD"], axis=1)
    table.assign(Gruppe=2 - table["Gruppe"]).to_excel(folder / "lab.xlsx", index=False, startrow=2)
    columns = dict(zip(["site", "subject", "diagnosis", "age", "sex", "motion"], table.columns, strict=True))
    with pytest.raises(UnclearTableError, match="no column for"):
        mvtc.load_cohort(folder)
    with pytest.raises(UnclearTableError, match="diagnosis is given as"):
        mvtc.load_cohort(folder, columns=columns)
    assert_clean(
        mvtc.load_cohort(folder, columns=columns, diagnoses={"1": "ASD", "0": "control"}, sexes={"1": "M", "2": "F"})
    )


@pytest.mark.parametrize("corner", [(0, 0), (2, 1)])
def test_a_site_merged_down_its_subjects_rows_holds_for_all_of_them(tmp_path, corner):
    folder = write_cohort(tmp_path, COHORT)
    (folder / "phenotypes.csv").unlink()
    table = abide_table(COHORT).set_index(["SITE_ID", "SUB_ID"]).sort_index()
    table.to_excel(folder / "lab.xlsx", merge_cells=True, startrow=corner[0], startcol=corner[1])
    assert_clean(mvtc.load_cohort(folder))


def test_rows_under_a_merged_header_or_id_are_not_subjects(tmp_path):
    folder = write_cohort(tmp_path, COHORT)
    (folder / "phenotypes.csv").unlink()
    table, book = abide_table(COHORT), openpyxl.Workbook()
    first, *others = table.to_numpy().tolist()
    for row in [[*table, "IQ"], {"G": "verbal"}, first, {"G": "retested"}, *others]:
        book.active.append(row)
    for cells in [*(f"{column}1:{column}2" for column in "ABCDEF"), "B3:B4"]:
        book.active.merge_cells(cells)
    book.save(folder / "lab.xlsx")
    assert_clean(cohort := mvtc.load_cohort(folder))
    assert cohort.excluded.empty


def loaded(folder, table, **reading):
    """The subjects of a cohort with this table."""
    save_all(folder, brain_like(12, 12))
    table.to_csv(folder / "participants.csv")
    return mvtc.load_cohort(folder, **reading).subjects


def test_abides_codes_need_abides_table(tmp_path):
    table = people(12).assign(diagnosis=[2, 1] * 6).rename(columns={"diagnosis": "DX group"})
    with pytest.raises(UnclearTableError, match="diagnosis is given as"):
        loaded(tmp_path, table)
    assert loaded(tmp_path, table, diagnoses={"1": "control", "2": "ASD"})["diagnosis"].tolist() == [1, -1] * 6


def test_further_words_and_columns_can_be_mapped(tmp_path):
    table = people(12).assign(Centre="Oslo", **{"Mean FD (mm)": 0.25})
    table.loc[["7001", "7003", "7005"], "diagnosis"] = ["Asperger", "PDD-NOS", "ADHD"]
    columns, diagnoses = {"site": "Centre", "motion": "Mean FD (mm)"}, {"Asperger": "ASD", "PDD-NOS": "ASD"}
    subjects = loaded(tmp_path, table, columns=columns, diagnoses=diagnoses)
    assert subjects["diagnosis"].tolist() == [1, -1, 1, -1, -1] + [1, -1] * 3
    assert subjects.loc["7001", ["site", "motion"]].tolist() == ["Oslo", 0.25]


def test_ages_in_months_are_asked_about_unless_the_header_says(tmp_path):
    table = people(12).assign(age=np.arange(72, 120, 4))
    with pytest.raises(UnclearTableError, match="may be in months"):
        loaded(tmp_path, table)
    assert loaded(tmp_path, table, age_unit="months")["age"].iloc[0] == 6
    assert loaded(tmp_path, table.rename(columns={"age": "Age (months)"}))["age"].iloc[0] == 6


def test_session_rows_make_one_subject_at_the_age_of_the_scan(tmp_path):
    first, later = people(12).assign(session="ses-1"), people(12).assign(session="ses-2", sex="", age=30)
    later.loc["7012", "diagnosis"] = "ASD"
    subjects = loaded(tmp_path, pd.concat([first, later]))
    assert (len(subjects), subjects["age"].iloc[0]) == (11, 20)
    (tmp_path / "7001.npy").rename(tmp_path / "sub-7001_ses-02.npy")
    assert mvtc.load_cohort(tmp_path).subjects["age"].iloc[0] == 30


def test_an_empty_column_a_total_and_a_site_named_all_do_no_harm(tmp_path):
    table = people(12).assign(site="", motion="").astype(object)
    table.loc["Total"] = [12, 13.5, 12, "", ""]
    assert loaded(tmp_path, table)["site"].tolist() == ["Site"] * 12
    assert mvtc.load_cohort(tmp_path).excluded.empty
    save_all(tmp_path, brain_like(40, 12))
    people(40).assign(site=["all", "all", "Oslo", "Oslo"] * 10).to_csv(tmp_path / "participants.csv")
    settings = mvtc.Settings(source={"folder": tmp_path}, sites=["all", "oslo"], preset="quick", methods=["covariates"])
    assert mvtc.run_study(settings, tmp_path / "run").metrics["site"].tolist() == ["all", "Oslo", "all (site)"]


def test_the_sheet_with_the_subjects_is_found_or_chosen(tmp_path):
    save_all(tmp_path, brain_like(12, 12))
    (tmp_path / "participants.csv").unlink()
    sheets = {"Notes": pd.DataFrame({"note": ["Scanned in May"]}), "Wave 1": people(12), "Pilot": people(5)}
    for n_sheets in (2, 3):
        with pd.ExcelWriter(tmp_path / "lab.xlsx") as book:
            for name in list(sheets)[:n_sheets]:
                sheets[name].to_excel(book, sheet_name=name)
        if n_sheets == 2:
            assert len(mvtc.load_cohort(tmp_path).subjects) == 12
    with pytest.raises(UnclearTableError, match="several sheets: Wave 1, Pilot"):
        mvtc.load_cohort(tmp_path)
    assert len(mvtc.load_cohort(tmp_path, sheet="Pilot").subjects) == 5


@pytest.mark.parametrize(
    ("in_table", "in_path"),
    [
        ("NDAR_INV{}AB", "sub-NDARINV{}AB_timeseries"),
        ("NDAR_INV{}AB", "NDARINV{}AB"),
        ("{}", "ROISignals{}rest_cc200"),
        ("{}", "P{}_20190412093"),
        ("{}", "scan9917263{0}_{0}"),
        ("A{}", "A{}rest"),
    ],
)
@pytest.mark.parametrize("first", [7, 195, 7001])
def test_an_id_is_found_however_it_is_embedded(tmp_path, in_table, in_path, first):
    numbers, scans = range(first, first + 8), brain_like(8, 12)
    people(8).set_axis(pd.Index(map(in_table.format, numbers), name="subject")).to_csv(tmp_path / "participants.csv")
    for number, scan in zip(numbers, scans, strict=True):
        np.save(tmp_path / in_path.format(number), scan)
    assert_connectomes(mvtc.load_cohort(tmp_path), scans)


@pytest.mark.parametrize(
    "name", ["{serial:02d}_s{subject}", "{serial:03d}_subj{subject}", "rest_{subject}", "{serial}_{subject}"]
)
def test_a_serial_number_is_never_taken_for_the_id(tmp_path, name):
    scans = brain_like(8, 12)
    people(8).set_axis(pd.RangeIndex(1, 9, name="subject")).to_csv(tmp_path / "participants.csv")
    for subject, scan in enumerate(scans, 1):
        np.savetxt(tmp_path / f"{name.format(serial=9 - subject, subject=subject)}.1D", scan)
    if "s{" in name or "subj{" in name or "rest" in name:
        assert_connectomes(mvtc.load_cohort(tmp_path), scans)
    else:
        with pytest.raises(mvtc.InputError, match="id in its path"):
            mvtc.load_cohort(tmp_path)


def test_a_month_in_a_header_of_years_and_a_visit_in_a_name(tmp_path):
    table = pd.concat([people(12).assign(visit="V1", age=8), people(12).assign(visit="V2", age=12)])
    header = "Age at 6-month follow-up (years)"
    save_all(tmp_path, brain_like(12, 12), "{}_V1.npy")
    table.rename(columns={"age": header}).to_csv(tmp_path / "participants.csv")
    assert mvtc.load_cohort(tmp_path, columns={"age": header}).subjects["age"].tolist() == [8] * 12
