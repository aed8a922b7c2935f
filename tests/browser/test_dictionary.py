import gzip

import nibabel


def test_from_the_demo_to_loadings_and_atoms(app):
    app.open("/dictionary")
    app.click("Train BS-SDL")
    app.shows("67% of the blocks' loadings are exactly zero")
    app.shows("Synthetic data")
    app.shows("Block 3")
    assert [trace.get("type") for trace in app.traces("loadings")].count("heatmap") == 4
    app.click("Atoms", "tab")
    app.shows("peak at (52, -14, -12) mm")
    app.click("Download atoms as NIfTI")
    with app.page.expect_download() as download:
        app.click("synthetic-block1-grey.nii.gz")
    assert nibabel.Nifti1Image.from_bytes(gzip.decompress(download.value.path().read_bytes())).shape[3] == 20
    app.page.keyboard.press("Escape")
    for tab, text in {"Who is in": "by instance", "Classifiers": "intercept", "Objective": "its tolerance"}.items():
        app.click(tab, "tab")
        app.shows(text)
    app.click("Accuracy", "tab")
    app.has_cell("Ensemble MI-SVM")
