"""Everything that the dashboard remembers, and the keys it is under."""

from collections.abc import Callable, Container, Hashable
from functools import reduce
from pathlib import Path
from typing import Any, TypeVar

import streamlit as st
from streamlit.typing import UploadedFile

from mvtc.api import plan_images
from mvtc.errors import InputError
from mvtc.features import ConnectivityCohort
from mvtc.figures.drawing import Selection
from mvtc.formats.folders import cohort_folder, list_files
from mvtc.images.plan import Input, Plan
from mvtc.results.base import Results
from mvtc.runs import workspace
from mvtc.runs.folder import RunFolder
from mvtc.runs.inputs import FolderInput, SeriesInput
from mvtc.runs.settings import ConnectivitySettings, Settings
from mvtc.ui.text import plain

Value = TypeVar("Value")
AnyResults = TypeVar("AnyResults", bound=Results)

_SETTINGS = "settings"
ADMITTED = "admitted"
RANKED_TABLE = "ranked table"
PRELOADED = "preloaded"
UNOPENED = "unopened source"
IMAGES_READING = "images reading:"
PRESENTING = "widget:presenting"
PICTURE_FORMAT = "widget:picture format"
_SELECTION = "selection"
_TABLE_ORDER = "table order"
_UPLOAD = "upload:"
OWN_GROUPS = "own groups"
_RUN = "run"
_WIDGET = "widget:"


def has_settings() -> bool:
    """Whether a cohort has been opened, now or on an earlier visit."""
    if st.session_state.get(_SETTINGS) is None:
        st.session_state[_SETTINGS] = workspace.last_settings()
    return st.session_state[_SETTINGS] is not None


def settings() -> ConnectivitySettings:
    """The settings of the next run. A newcomer gets the quick preset, to see a result at once."""
    current: ConnectivitySettings = (
        st.session_state[_SETTINGS] if has_settings() else ConnectivitySettings(preset="quick")
    )
    return current


def change(changes: dict[str, Any]) -> None:
    """Change settings, named by dotted paths. A change that is not allowed is refused with a message."""
    fields = settings().model_dump()
    for path, value in changes.items():
        *parents, name = path.split(".")
        reduce(dict.__getitem__, parents, fields)[name] = value
    try:
        st.session_state[_SETTINGS] = ConnectivitySettings(**fields)
    except InputError as error:
        st.toast(plain(str(error)), icon=":material/error:")
    else:
        workspace.remember_settings(settings())


def close_cohort() -> None:
    st.session_state[_SETTINGS] = None
    workspace.forget_source()


def setting(
    path: str,
    shown: Callable[[Any], Any] = lambda value: value,
    stored: Callable[[Any], Any] = lambda value: value,
    resets: dict[str, Any] | None = None,
) -> dict[str, Any]:
    """Arguments that tie a widget to one setting, so that it survives page changes and reloads.

    `resets` are other settings that a change of this one brings with it.
    """
    key = _WIDGET + path
    value = reduce(getattr, path.split("."), settings())
    st.session_state[key] = shown(list(value) if isinstance(value, tuple) else value)
    return {"key": key, "on_change": lambda: change({path: stored(st.session_state[key]), **(resets or {})})}


def kept(name: str) -> dict[str, Any]:
    """Arguments that make a widget keep its value across pages."""
    return {"key": _WIDGET + name, "persist_state": "session"}


def kept_upload(name: str) -> dict[str, Any]:
    """Arguments that make `uploaded` hold a file uploader's file. The widget itself loses it on another page."""
    key = _WIDGET + name
    return {"key": key, "on_change": lambda: st.session_state.update({_UPLOAD + name: st.session_state[key]})}


def uploaded(name: str) -> UploadedFile | None:
    file: UploadedFile | None = st.session_state.get(_UPLOAD + name)
    return file


def forget_upload(name: str) -> None:
    st.session_state[_UPLOAD + name] = None


def load(source: SeriesInput) -> ConnectivityCohort:
    """The cohort, read again whenever a file has changed."""
    return _load(source.model_dump_json(), _stamp_of(source))


def plan(images: Settings) -> Plan[Input]:
    """What a run would make of a folder of images, worked out again whenever a file has changed."""
    return _plan(images.model_dump_json(), _stamp_of(images.source), images)


@st.cache_resource(max_entries=2, show_spinner="Reading the images' headers")
def _plan(key: str, stamp: int, _images: Settings) -> Plan[Input]:
    return plan_images(_images)


def _stamp_of(source: FolderInput) -> int:
    files = [
        *(list_files(cohort_folder(source.folder)) if source.folder else []),
        *(path for path in (source.phenotypes, source.reading.atlas) if isinstance(path, Path)),
    ]
    return hash(tuple(map(_stamp, files)))


def _stamp(path: Path) -> tuple[Path, int, int]:
    try:
        status = path.stat()
    except OSError:
        return path, 0, 0
    return path, status.st_size, max(status.st_mtime_ns, status.st_ctime_ns)


@st.cache_resource(max_entries=2, show_spinner="Reading the cohort")
def _load(source: str, stamp: int) -> ConnectivityCohort:
    return SeriesInput.model_validate_json(source).load()


def focus(run: RunFolder) -> None:
    """Make this the run that the result pages show."""
    st.session_state[_RUN] = workspace.run_id(run)


def focused(runs: list[RunFolder]) -> RunFolder:
    """The run in focus, or in the address after a reload; else the newest."""
    wanted = st.session_state.get(_RUN) or st.query_params.get(_RUN)
    return next((run for run in runs if workspace.run_id(run) == wanted), runs[0])


def pin(run: RunFolder) -> None:
    """Put the run in the address, so that a reload shows the same one; and one from the address in focus."""
    if st.query_params.get(_RUN) == workspace.run_id(run):
        st.session_state.setdefault(_RUN, workspace.run_id(run))
    else:
        st.query_params[_RUN] = workspace.run_id(run)


def results(run: RunFolder, kind: type[AnyResults]) -> AnyResults:
    opened = _results(str(run.path), run.manifest.created.isoformat())
    assert isinstance(opened, kind)
    return opened


@st.cache_resource(max_entries=6, show_spinner=False)
def _results(path: str, created: str) -> Results:
    return Results(path)


def remembered(results: Results, key: Hashable, compute: Callable[[], Value]) -> Value:
    """Something derived from a finished run, computed once for all tabs and pages."""
    value: Value = _remembered((results.path, results.manifest.created, key), compute)
    return value


@st.cache_resource(max_entries=200, show_spinner=False, hash_funcs={tuple: repr})
def _remembered(key: tuple[Hashable, ...], _compute: Callable[[], Any]) -> Any:
    return _compute()


def is_presenting() -> bool:
    return bool(st.session_state.get(PRESENTING))


def selection() -> Selection:
    chosen: Selection = st.session_state.get(_SELECTION, Selection())
    return chosen


def toggle_selection(key: str) -> None:
    """Select the edge or region with this key, or nothing if it is selected already."""
    clicked = Selection.clicked(key)
    st.session_state[_SELECTION] = Selection() if clicked == selection() else clicked


def table_order(columns: Container[str]) -> tuple[str, bool]:
    """Which of these columns the ranked table is sorted by, and whether it ascends."""
    if _TABLE_ORDER not in st.session_state or st.session_state[_TABLE_ORDER][0] not in columns:
        st.session_state[_TABLE_ORDER] = ("#", True)
    order: tuple[str, bool] = st.session_state[_TABLE_ORDER]
    return order


def sort_table(column: str) -> None:
    """Sort by this column, or the other way round if it is sorted so already."""
    st.session_state[_TABLE_ORDER] = (column, st.session_state[_TABLE_ORDER] != (column, True))
