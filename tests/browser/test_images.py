import pandas as pd

from tests.test_derivatives import write_fmriprep
from tests.test_images import scans, write_scan  # noqa: F401


def test_scans_are_prepared_inspected_opened_as_a_cohort_and_deleted(app, scans):  # noqa: F811
    write_scan(scans, "101")
    write_scan(scans, "102")
    write_scan(scans, "103", shift=40)
    app.open("/images")
    app.type("Folder of images", scans)
    app.type("Atlas", scans.parent / "atlas.nii.gz")
    app.has_cell("sub-102_task-rest_desc-confounds_timeseries.tsv")
    app.click("Prepare the images")
    app.shows("2 of 3 subjects came through")
    app.shows("outline over the scan")
    app.shows("Head motion")
    app.choose("Subject", "103")
    app.shows("Subject 103: the atlas's outline over the scan")
    app.click("Open as the cohort")
    app.shows("atlas.nii.gz, 6 regions")
    app.click("Who is out (1)", "tab")
    app.has_cell("does not line up with the atlas")
    app.go("Train")
    app.click("More")
    app.click("Delete")
    app.shows("and the series that it prepared")
    app.shows("They are the open cohort")
    app.click("Delete for good")
    app.go("Data")
    app.shows("Try the demo")


def test_the_tables_codes_and_the_task_are_asked_for_before_a_run(app, scans):  # noqa: F811
    write_fmriprep(scans)
    pd.DataFrame({"subject": [101, 102], "age": 20, "sex": "M", "dx": [1, 2]}).to_csv(scans / "table.csv", index=False)
    app.open("/images")
    app.type("Folder of images", scans)
    app.type("Atlas", scans.parent / "atlas.nii.gz")
    app.page.get_by_role("radio", name="ASD").first.click()
    app.settle()
    app.page.get_by_role("radio", name="Control").last.click()
    app.settle()
    app.click("Read the table this way")
    app.click("Only task-rest")
    app.shows("2.5 s from the sidecar, not 1 s from the header")
    app.shows("4 scans of 1 subject")
