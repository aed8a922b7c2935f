"""What a method is given: training subjects with their diagnoses, and other subjects without."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

import numpy as np
import pandas as pd

from mvtc.arrays import Floats, Ints
from mvtc.features import Connectomes, Instances
from mvtc.study.groups import Group
from mvtc.study.options import Options
from mvtc.study.stopwatch import Stopwatch

Imaging = Connectomes | Instances
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


@dataclass(frozen=True, eq=False)
class Study:
    """Everything to be validated. `subjects` has site, age, sex, motion, diagnosis and the index of the group."""

    subjects: pd.DataFrame
    imaging: Imaging
    groups: tuple[Group, ...]
    options: Options

    def sample(self, rows: Ints) -> "Sample":
        return Sample(self.subjects.iloc[rows].drop(columns="diagnosis"), self.imaging, rows)

    def training(self, rows: Ints, key: tuple[int, ...], stopwatch: Stopwatch | None = None) -> "Training":
        """`key` names the split, and seeds whatever is random in it."""
        y = self.subjects["diagnosis"].to_numpy()[rows]
        seed = (self.options.seed, *key)
        return Training(self.sample(rows), y, self.groups, self.options, seed, stopwatch or Stopwatch())


@dataclass(frozen=True, eq=False)
class Sample:
    """Subjects without their diagnoses. They are these rows of `imaging`. `ready` gives any view that is at hand."""

    subjects: pd.DataFrame
    imaging: Imaging
    rows: Ints
    ready: Callable[[str], Floats | None] = lambda name: None

    @property
    def connectomes(self) -> Connectomes:
        assert isinstance(self.imaging, Connectomes)
        return self.imaging

    @property
    def instances(self) -> Instances:
        assert isinstance(self.imaging, Instances)
        return self.imaging


@dataclass(frozen=True, eq=False)
class Training:
    """All that may be learned from."""

    sample: Sample
    y: Ints
    groups: tuple[Group, ...]
    options: Options
    seed: tuple[int, ...]
    stopwatch: Stopwatch
    memory: dict[Hashable, Any] = field(default_factory=dict)

    @cached_property
    def trained_groups(self) -> Ints:
        """The groups that have a training subject."""
        return np.unique(self.sample.subjects["group"].to_numpy())

    @cached_property
    def tasks(self) -> Ints:
        """Each training subject's place in `trained_groups`."""
        return np.searchsorted(self.trained_groups, self.sample.subjects["group"].to_numpy())

    def random(self) -> np.random.Generator:
        """A fresh generator, so that no method's draws depend on which others run."""
        return np.random.default_rng([*self.seed, 1])


def shared(
    function: Callable[Concatenate[Training, Arguments], Result],
) -> Callable[Concatenate[Training, Arguments], Result]:
    """Compute once for each training set and arguments, however many methods ask."""

    @wraps(function)
    def remembering(training: Training, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        key = (function, args, tuple(kwargs.items()))
        if key not in training.memory:
            training.memory[key] = function(training, *args, **kwargs)
        result: Result = training.memory[key]
        return result

    return remembering
