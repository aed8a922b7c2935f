"""The one immutable description of a run."""

import json
from pathlib import Path
from typing import Any, Literal, Self

import pandas as pd
from pydantic import Field, ValidationError, ValidationInfo, field_validator

from mvtc.cohort.anatomy_demo import make_anatomy_demo
from mvtc.cohort.cohort import Roster
from mvtc.cohort.instances import InstanceCohort
from mvtc.cohort.reading import Reading
from mvtc.errors import InputError
from mvtc.features import ConnectivityCohort
from mvtc.features.connectivity_cohort import load_cohort, load_demo
from mvtc.features.instance_input import load_instances, series_instances
from mvtc.features.sources import InstanceSource, SeriesSource
from mvtc.formats.text import read_text
from mvtc.frozen import Frozen
from mvtc.images.options import AnatomicalOptions, FunctionalOptions
from mvtc.paths import FullPath
from mvtc.study.groups import DEFAULT_MIN_SIZE, Group, automatic_groups, table1_groups
from mvtc.study.methods import all_methods, defaults_among, methods_for
from mvtc.study.methods.sparse_mvtc import SparseMethod
from mvtc.study.options import Options


class Source(Frozen):
    """Where the cohort comes from: a folder of series, inputs for BS-SDL, or else one of the synthetic demos."""

    folder: FullPath | None = None
    instances: tuple[FullPath, ...] = ()
    phenotypes: FullPath | None = None
    reading: Reading = Reading()
    demo: Literal["connectivity", "anatomy"] = "connectivity"

    def load(self) -> ConnectivityCohort:
        return load_demo() if self.folder is None else load_cohort(self.folder, self.phenotypes, **dict(self.reading))

    def load_instances(self) -> InstanceCohort:
        if self.instances:
            return load_instances(self.instances, self.phenotypes, self.reading)
        if self.folder is None and self.demo == "anatomy":
            return make_anatomy_demo()
        return series_instances({"FC": self.load()})


class Settings(Options):
    source: Source = Source()
    sites: tuple[str, ...] = ()
    groups: Literal["auto", "table1"] | tuple[Group, ...] = "auto"
    min_group_size: int = Field(default=DEFAULT_MIN_SIZE, ge=2)
    # The address of a Dask scheduler. Without one, a run uses this computer's cores.
    scheduler: str | None = None
    functional: FunctionalOptions = FunctionalOptions()
    anatomical: AnatomicalOptions = AnatomicalOptions()
    max_motion: float | None = Field(default=None, gt=0, allow_inf_nan=False)
    methods: tuple[str, ...] = Field(default=("default",), min_length=1, validate_default=True)

    @field_validator("methods")
    @classmethod
    def _known_methods(cls, names: tuple[str, ...], info: ValidationInfo) -> tuple[str, ...]:
        analysis = info.data.get("analysis", "connectivity")
        known = methods_for(InstanceSource if analysis == "dictionary" else SeriesSource)
        meanings = {name: [name] for name in known}
        meanings |= {"all": known, "default": defaults_among(known)}
        if unknown := [name for name in names if name.casefold() not in meanings]:
            raise ValueError(f"there is no method '{unknown[0]}'. Choose from {', '.join(known)}, or all")
        return tuple(method for method in known if any(method in meanings[name.casefold()] for name in names))

    @property
    def prepares_images(self) -> bool:
        return self.analysis in ("functional", "anatomical")

    @property
    def uses_sparse_solver(self) -> bool:
        is_chosen = any(isinstance(all_methods()[name], SparseMethod) for name in self.methods)
        return self.analysis == "timing" or (self.analysis == "connectivity" and is_chosen)

    def load(self) -> Roster:
        """Read the cohort that this analysis works on."""
        return self.source.load_instances() if self.analysis == "dictionary" else self.source.load()

    @classmethod
    def checked(cls, fields: Any, origin: str = "The settings") -> Self:
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            faults = [
                f"{'.'.join(map(str, fault['loc']))}: {fault['msg'].removeprefix('Value error, ')}"
                + (f", not '{fault['input']}'" if fault["type"].endswith("parsing") else "")
                for fault in error.errors()[:1]
            ]
            raise InputError(f"{origin} cannot be used. {'; '.join(faults)}.") from error

    @classmethod
    def read(cls, path: Path, **overrides: Any) -> Self:
        try:
            fields = json.loads(read_text(path))
            return cls.checked(fields | overrides if isinstance(fields, dict) else fields, path.name)
        except json.JSONDecodeError as error:
            raise InputError(f"{path.name} is not JSON: {error.msg} on line {error.lineno}. Correct it.") from error

    def changed(self, **changes: Any) -> Self:
        """A checked copy with other values."""
        return self.checked(dict(self) | changes)

    def groups_for(self, subjects: pd.DataFrame) -> tuple[Group, ...]:
        if self.analysis == "dictionary":
            # BS-SDL has no tasks: its groups only balance the splits.
            return tuple(Group(sites=(site,)) for site in sorted(set(subjects["site"])))
        if self.groups == "auto":
            return automatic_groups(subjects, self.min_group_size)
        return table1_groups() if self.groups == "table1" else self.groups
