"""Uploaded archives are unpacked whole, or refused."""

import io
import zipfile

import pytest

import mvtc
from mvtc.formats.archives import store_uploads
from tests.builders import write_cohort
from tests.test_formats import COHORT, assert_clean


def zipped(members):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return content


def test_a_zip_upload_gives_the_same_cohort(tmp_path):
    folder = write_cohort(tmp_path / "study", COHORT)
    members = {f"study/{path.name}": path.read_bytes() for path in folder.rglob("*.1D")} | {"__MACOSX/._50001.1D": b"x"}
    uploads = [("all.zip", zipped(members)), ("table.csv", io.BytesIO((folder / "phenotypes.csv").read_bytes()))]
    assert_clean(mvtc.load_cohort(store_uploads(uploads, tmp_path / "uploads")))


@pytest.mark.parametrize(
    ("name", "size", "message"),
    [
        ("../out.1D", 1, "out of its folder"),
        ("/out.1D", 1, "out of its folder"),
        ("..\\out.1D", 1, "out of its folder"),
        ("big.1D", 10**8, "limits"),
    ],
)
def test_an_unsafe_archive_is_refused_and_leaves_nothing(tmp_path, name, size, message):
    with pytest.raises(mvtc.InputError, match=message):
        store_uploads([("a.zip", zipped({"fine.1D": b"1", name: bytes(size)}))], tmp_path / "uploads")
    assert [path.name for path in tmp_path.rglob("*")] == ["uploads"]


def test_an_upload_is_named_by_its_file_and_stored_once(tmp_path):
    def stored(content):
        return store_uploads([("a.csv", io.BytesIO(content)), ("My study.zip", zipped({"1.1D": b"1"}))], tmp_path)

    assert stored(b"1").name.startswith("My_study_and_1_more-")
    assert stored(b"2") != stored(b"1")
    assert len(list(tmp_path.iterdir())) == 2
