"""The dashboard's settings.json: the next runs' settings, and the choices that belong to each cohort."""

import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Lock

from mvtc.errors import InputError
from mvtc.frozen import Frozen
from mvtc.paths import home
from mvtc.runs.idle_keys import Fields, merged
from mvtc.runs.inputs import SeriesInput
from mvtc.runs.settings import ConnectivitySettings, DictionarySettings, read_fields
from mvtc.runs.storage import write_atomically
from mvtc.study.groups import Group
from mvtc.study.options import DictionaryOptions

# The settings that make sense for one cohort only.
COHORT_KEYS = ("source", "sites", "max_motion", "groups")
_WRITING = Lock()


class _Edits(Frozen):
    own_groups: tuple[Group, ...]


def _read() -> Fields:
    try:
        return read_fields(home() / "settings.json")
    except InputError:
        return {}


@contextmanager
def _editing() -> Iterator[Fields]:
    """One tab at a time. The settings also live in the page, so a full disk need not stop the work."""
    with _WRITING:
        yield (fields := _read())
        with suppress(OSError):
            home().mkdir(parents=True, exist_ok=True)
            write_atomically(home() / "settings.json", json.dumps(fields, indent=2))


def _name_of(source: Fields) -> str:
    return str(source.get("folder") or "demo")


def _cohorts(fields: Fields) -> dict[str, Fields]:
    """The choices for each cohort. The open one's stand with the other settings too, and are the newer."""
    stored = fields.get("cohorts")
    cohorts = dict(stored) if isinstance(stored, dict) else {}
    if isinstance(fields.get("source"), dict):
        name, own = _name_of(fields["source"]), {key: fields[key] for key in COHORT_KEYS if key in fields}
        if isinstance(own.get("groups"), list):
            own["own_groups"] = own["groups"]
        cohorts[name] = cohorts.get(name, {}) | own
    return cohorts


def last_settings() -> ConnectivitySettings | None:
    """None until a cohort has been opened."""
    fields = {key: value for key, value in _read().items() if key != "cohorts"}
    with suppress(InputError):
        return ConnectivitySettings.taken_from(fields) if fields.get("source") else None
    return None


def remember_settings(settings: ConnectivitySettings, changed: Collection[str] | None = None) -> None:
    """Only the `changed` dotted keys replace what is there, so that no tab undoes another's changes."""
    new = settings.model_dump(mode="json")
    with _editing() as fields:
        changed = changed if last_settings() else None
        cohorts = _cohorts(fields)
        known = cohorts.get(_name_of(new["source"]), {})
        fields.update(merged(new, {key: value for key, value in fields.items() if key not in COHORT_KEYS}))
        fields.update({key: known[key] for key in COHORT_KEYS if key in known})
        for key in new if changed is None else changed:
            section, _, name = key.partition(".")
            fields[section] = fields[section] | {name: new[section][name]} if name else new[key]
        fields["cohorts"] = cohorts
        fields["cohorts"] = _cohorts(fields)


def _choices(folder: Path | None) -> Fields:
    return _cohorts(_read()).get(_name_of({"folder": folder}), {})


def choices_for(folder: Path | None) -> Fields:
    """The COHORT_KEYS as they were last left for this folder, or for the demo; else their defaults."""
    known = {key: value for key, value in _choices(folder).items() if key in COHORT_KEYS}
    settings = ConnectivitySettings(source=SeriesInput(folder=folder))
    with suppress(InputError):
        settings = settings.changed(**known)
    return {key: getattr(settings, key) for key in COHORT_KEYS}


def was_opened(folder: Path) -> bool:
    return bool(_choices(folder))


def own_groups(folder: Path | None) -> tuple[Group, ...]:
    """The groups last edited by hand for this cohort, whether or not they are in use."""
    with suppress(ValueError):
        return _Edits(own_groups=_choices(folder).get("own_groups", ())).own_groups
    return ()


def forget_cohorts_in(folder: Path) -> None:
    with _editing() as fields:
        cohorts = _cohorts(fields)
        fields["cohorts"] = {name: own for name, own in cohorts.items() if not Path(name).is_relative_to(folder)}
        if _name_of(fields.get("source") or {}) not in fields["cohorts"]:
            fields["source"] = None


def last_dictionary_options() -> DictionaryOptions:
    with suppress(InputError):
        return DictionarySettings(dictionary=_read().get("dictionary", {})).dictionary
    return DictionaryOptions()


def remember_dictionary_options(options: DictionaryOptions) -> None:
    with _editing() as fields:
        fields["dictionary"] = options.model_dump(mode="json")
