from tests.test_images import scans, write_scan  # noqa: F401


def test_scans_are_prepared_inspected_and_opened_as_a_cohort(app, scans):  # noqa: F811
    for subject in ("101", "102"):
        write_scan(scans, subject)
    app.open("/images")
    app.type("Folder of images", scans)
    app.type("Atlas", scans.parent / "atlas.nii.gz")
    app.click("Prepare the images")
    app.shows("2 of 2 subjects came through")
    app.shows("outline over the scan")
    app.shows("Head motion")
    app.click("Open as the cohort")
    app.shows("Subjects by site")
