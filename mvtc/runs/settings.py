"""The one immutable description of a run."""

import json
from pathlib import Path
from typing import Any, Literal, Self

import pandas as pd
from pydantic import Field, ValidationError, field_validator

from mvtc.cohort.tables import read_text
from mvtc.errors import InputError
from mvtc.features import ConnectivityCohort, load_cohort, load_demo
from mvtc.study.groups import DEFAULT_MIN_SIZE, MAX_GROUPS, Group, automatic_groups, table1_groups
from mvtc.study.methods import DEFAULT_METHODS, all_methods
from mvtc.study.options import Frozen, Options


class Source(Frozen):
    """Where the cohort comes from: a folder or, without one, the synthetic demo."""

    folder: Path | None = None
    phenotypes: Path | None = None

    @field_validator("folder", "phenotypes")
    @classmethod
    def _absolute(cls, path: Path | None) -> Path | None:
        return path and path.expanduser().absolute()

    def load(self) -> ConnectivityCohort:
        return load_demo() if self.folder is None else load_cohort(self.folder, self.phenotypes)


class Settings(Options):
    source: Source = Source()
    sites: tuple[str, ...] = ()
    groups: Literal["auto", "table1"] | tuple[Group, ...] = "auto"
    min_group_size: int = Field(default=DEFAULT_MIN_SIZE, ge=2)
    methods: tuple[str, ...] = Field(default=DEFAULT_METHODS, min_length=1)

    @field_validator("methods")
    @classmethod
    def _known_methods(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        known = all_methods()
        if unknown := [name for name in names if name not in known and name != "all"]:
            raise ValueError(f"there is no method '{unknown[0]}'. Choose from {', '.join(known)}, or all")
        return tuple(name for name in known if name in names or "all" in names)

    @classmethod
    def checked(cls, fields: Any, origin: str = "The settings") -> Self:
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            faults = [
                f"{'.'.join(map(str, fault['loc']))}: {fault['msg'].removeprefix('Value error, ')}"
                for fault in error.errors()[:3]
            ]
            raise InputError(f"{origin} cannot be used. {'; '.join(faults)}.") from error

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            return cls.checked(json.loads(read_text(path)), path.name)
        except json.JSONDecodeError as error:
            raise InputError(f"{path.name} is not JSON: {error.msg} on line {error.lineno}. Correct it.") from error

    def changed(self, **changes: Any) -> Self:
        """A checked copy with other values."""
        return self.checked(dict(self) | changes)

    def groups_for(self, subjects: pd.DataFrame) -> tuple[Group, ...]:
        if self.groups == "auto":
            groups = automatic_groups(subjects, self.min_group_size)
        else:
            groups = table1_groups() if self.groups == "table1" else self.groups
        if len(groups) > MAX_GROUPS:
            raise InputError(f"There are {len(groups)} groups; mvtc takes up to {MAX_GROUPS}. Make them larger.")
        return groups
