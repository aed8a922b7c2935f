"""BS-SDL's dictionary, as fitted on all subjects, in the space of the input."""

import gzip
from dataclasses import dataclass
from functools import cached_property

import nibabel
import numpy as np
import pandas as pd

from mvtc.arrays import Array, Floats
from mvtc.cohort import DIAGNOSIS_NAMES, SEX_NAMES
from mvtc.cohort.instances import InstanceCohort, Space
from mvtc.features import edge_regions
from mvtc.features.instances import mix_instances
from mvtc.runs.folder import RunFolder
from mvtc.runs.storage import read_arrays, write_arrays
from mvtc.study.method import Model
from mvtc.study.methods.bs_sdl import BS_SDL, reduction

_FILE = "atoms.npz"


def store_atoms(run: RunFolder, cohort: InstanceCohort) -> None:
    refit = run.stored.splits[-1]
    training = run.stored.study.training(refit.train, ())
    atoms = run.stored.read_fold(refit, f"model/{BS_SDL.name}/")["atoms"]
    mapped = atoms.reshape(-1, atoms.shape[2]) @ reduction(training).projection.T
    if training.sample.instances.is_wide:
        mapped = mix_instances(cohort, mapped)
    background = mix_instances(cohort, np.full((1, n := cohort.present.sum()), 1 / n))[0]
    arrays = {"atoms": mapped.reshape(*atoms.shape[:2], -1), "mean": background}
    write_arrays(run.path / _FILE, {name: array.astype(np.float32) for name, array in arrays.items()})


@dataclass(frozen=True, eq=False)
class LearnedDictionary:
    """Opens the dictionary of a finished run."""

    run: RunFolder

    @cached_property
    def model(self) -> Model:
        return self.run.stored.read_fold(self.run.stored.splits[-1], f"model/{BS_SDL.name}/")

    @cached_property
    def atoms(self) -> Floats:
        """(n_blocks, n_atoms, n_features)"""
        return read_arrays(self.run.path / _FILE, "atoms")[""]

    @cached_property
    def mean(self) -> Floats:
        return read_arrays(self.run.path / _FILE, "mean")[""]

    @cached_property
    def space(self) -> Space:
        return self.run.stored.space()

    @property
    def patterns(self) -> Floats:
        """Each block's ASD pattern, (n_blocks, n_features): the mean reconstruction of ASD less that of controls."""
        loadings, is_asd = self.model["loadings"], (self.instances["diagnosis"] == "ASD").to_numpy()
        difference = loadings[is_asd].mean(axis=0) - loadings[~is_asd].mean(axis=0)
        return np.asarray(np.einsum("ba,baf->bf", difference, self.atoms))

    @property
    def usage(self) -> Floats:
        """Each atom's share of its block's squared loadings, (n_blocks, n_atoms)."""
        squares = (self.model["loadings"] ** 2).sum(axis=0)
        return np.asarray(squares / np.maximum(squares.sum(axis=1, keepdims=True), 1e-30))

    @cached_property
    def _layout(self) -> tuple[Array, Array]:
        return self.run.stored.read("sources/0/data/present")[""], self.run.stored.read("sources/0/data/names")[""]

    @cached_property
    def instances(self) -> pd.DataFrame:
        """One row an instance, like the loadings: whose it is, and its dominant block from 1 (0 for none)."""
        present, names = self._layout
        owners, kinds = np.nonzero(present)
        people, norms = self.run.stored.subjects.iloc[owners], np.linalg.norm(self.model["loadings"], axis=2)
        return pd.DataFrame(
            {
                "subject": people.index,
                "instance": names[kinds],
                "diagnosis": people["diagnosis"].map(DIAGNOSIS_NAMES).to_numpy(),
                "site": people["site"].to_numpy(),
                "sex": people["sex"].map(SEX_NAMES).fillna("Unknown").to_numpy(),
                "block": (1 + norms.argmax(axis=1)) * norms.any(axis=1),
            }
        )

    @property
    def missing(self) -> pd.DataFrame:
        """The instances that included subjects lack, or that could not be used."""
        present, names = self._layout
        owners, kinds = np.nonzero(~present)
        return pd.DataFrame({"subject": self.run.stored.subjects.index[owners], "instance": names[kinds]})

    @property
    def zero_share(self) -> float:
        """The share of blocks, over all instances, whose loadings are exactly zero."""
        return float((~self.model["loadings"].any(axis=2)).mean())

    def atom_table(self) -> pd.DataFrame:
        """One row a feature and one column an atom, for tables and edges."""
        labels = self.space.regions["label"].to_numpy()
        first, second = edge_regions(len(labels)) if self.space.kind == "edges" else (None, None)
        names = {"feature": labels} if first is None else {"roi1": labels[first], "roi2": labels[second]}
        atoms = {f"block{b + 1}_atom{a + 1}": self.atoms[b, a] for b, a in np.ndindex(self.atoms.shape[:2])}
        return pd.DataFrame(names | atoms)

    def atom_image(self, block: int, channel: int) -> bytes:
        """A .nii.gz file with one volume for each of a block's atoms."""
        volumes = np.stack([self.space.volumes(atom)[channel] for atom in self.atoms[block]], axis=-1)
        return gzip.compress(nibabel.Nifti1Image(volumes, self.space.affine).to_bytes(), 1)
