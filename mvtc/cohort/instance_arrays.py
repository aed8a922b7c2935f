"""Instances from one array file."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from mvtc.arrays import Array, NamedArrays
from mvtc.cohort.atlas_of_cohort import settle_atlas
from mvtc.cohort.diagnosis_and_sex import ASD, CONTROL, DIAGNOSIS_WORDS
from mvtc.cohort.instances import Instance, InstanceCohort, Space, assemble, held, labelled
from mvtc.cohort.label_leaks import cautions, check_features
from mvtc.cohort.phenotypes import SINGLE_SITE, Phenotypes
from mvtc.cohort.reading import Decision
from mvtc.errors import InputError
from mvtc.formats.array_files import read_named_arrays
from mvtc.formats.file_names import normalise_id

# Fewer features than these regions have edges are not taken for a connectome by their number alone.
_FEWEST_REGIONS = 30


def array_instances(path: Path, phenotypes: Phenotypes | None, atlas: str | Path | None) -> InstanceCohort:
    """X (n_subjects, n_instances, n_features) with y or subject; or one stack of maps for each diagnosis."""
    arrays = read_named_arrays(path)
    if "X" not in arrays:
        arrays = _from_stacks(path, arrays)
    X = arrays["X"]
    if X.ndim not in (2, 3, 4, 5) or X.dtype.kind not in "fiu" or not X.size:
        raise InputError(
            f"In {path.name}, X is {X.dtype} of shape {X.shape}; expected subjects by instances by features."
        )
    X = X[:, None] if X.ndim == 2 else X
    ids = [normalise_id(text) for text in _names(path, arrays, "subject", len(X))]
    names = _names(path, arrays, "instance", X.shape[1])
    subjects, reasons = _subjects(path, arrays, ids, phenotypes)

    by_name: dict[str, dict[str, Instance]] = {name: {} for name in names}
    for subject, own in zip(ids, X, strict=True):
        for name, values in zip(names, own, strict=True):
            if np.isfinite(values).all():
                by_name[name][subject] = held(values.ravel())
            else:
                reasons.setdefault(subject, f"In {path.name}, its instance {name} has missing values.")
    space, decisions = _space(X, path, atlas)
    if space.kind == "table":
        for instance in np.moveaxis(X, 1, 0):
            features = pd.DataFrame(instance.astype(float), ids, space.regions["label"])
            decisions = decisions or cautions(check_features(features, subjects["diagnosis"], path.name))
    return replace(assemble(subjects, by_name, space, reasons), reading=tuple(decisions))


def _from_stacks(path: Path, arrays: NamedArrays) -> NamedArrays:
    stacks = {name: stack for name, stack in arrays.items() if name.casefold() in DIAGNOSIS_WORDS}
    if len(stacks) != 2 or len({stack.shape[:-1] for stack in stacks.values()}) != 1:
        raise InputError(
            f"{path.name} holds {', '.join(arrays) or 'no arrays'}. Expected X and y, or arrays named autism and "
            "control with one subject along their last axis."
        )
    return {
        "X": np.moveaxis(np.concatenate(list(stacks.values()), axis=-1), -1, 0)[:, None],
        "y": np.concatenate([np.full(s.shape[-1], DIAGNOSIS_WORDS[name.casefold()]) for name, s in stacks.items()]),
    }


def _names(path: Path, arrays: NamedArrays, key: str, count: int) -> list[str]:
    names = [name.strip() for name in arrays.get(key, np.arange(1, count + 1)).ravel().astype(str).tolist()]
    if len(names) != count or len(set(map(normalise_id, names))) != count:
        raise InputError(f"In {path.name}, '{key}' must hold {count} different names; it has {len(set(names))}.")
    return names


def _subjects(
    path: Path, arrays: NamedArrays, ids: list[str], phenotypes: Phenotypes | None
) -> tuple[pd.DataFrame, dict[str, str]]:
    y = arrays["y"].ravel() if "y" in arrays else None
    if y is not None and (len(y) != len(ids) or not set(y.tolist()) <= {ASD, CONTROL}):
        raise InputError(f"In {path.name}, y must hold +1 (ASD) or -1 (control) for each of {len(ids)} subjects.")
    if phenotypes and "subject" in arrays:
        reasons = {subject: objection for subject in ids if (objection := phenotypes.objection(subject))}
        for subject, label in zip(ids, [] if y is None else y, strict=False):
            if subject not in reasons and phenotypes.subjects.loc[subject, "diagnosis"] != label:
                reasons[subject] = f"{path.name} and {phenotypes.path.name} disagree on its diagnosis."
        return phenotypes.subjects.loc[[subject for subject in ids if subject not in reasons]], reasons
    if y is None or phenotypes:
        raise InputError(f"{path.name} needs an array y, or an array 'subject' of ids and a phenotype table.")
    unknown = {"site": SINGLE_SITE, "age": np.nan, "sex": "", "diagnosis": y.astype(int), "motion": np.nan}
    return pd.DataFrame(unknown, index=pd.Index(ids, name="subject")), {}


def _space(X: Array, path: Path, atlas: str | Path | None) -> tuple[Space, list[Decision]]:
    if X.ndim > 3:
        return Space("maps", labelled(["map"]), np.ones((1, *X.shape[2:], 1)[:4], dtype=bool)), []
    n_features = X.shape[2]
    n_regions = (1 + math.isqrt(1 + 8 * n_features)) // 2
    if n_regions >= _FEWEST_REGIONS and math.comb(n_regions, 2) == n_features:
        regions, decision = settle_atlas(None, n_regions, atlas, [Path(path.name)])
        return Space("edges", regions), [decision]
    return Space("table", labelled(f"Feature {number}" for number in range(1, n_features + 1))), []
