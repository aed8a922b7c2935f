"""A phenotype table gives the same subjects however it is saved."""

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mvtc
from mvtc.cohort.phenotypes import UnclearTableError, read_phenotypes
from tests.builders import abide_table, write_cohort
from tests.test_formats import COHORT, assert_clean, scratch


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
