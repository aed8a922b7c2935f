"""The checked cohort that everything else starts from."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from mvtc.arrays import Array, Floats
from mvtc.cohort.coding import DIAGNOSIS_NAMES, SEX_NAMES
from mvtc.errors import InputError


def exclusion_table(reasons: Sequence[tuple[str, str]] = ()) -> pd.DataFrame:
    """A table of (subject, reason)."""
    return pd.DataFrame(list(reasons), columns=["subject", "reason"], dtype=str)


@dataclass(frozen=True, eq=False)
class Cohort:
    """Subjects and their scans, in the same order.

    Attributes
    ----------
    subjects : indexed by subject; site, age, sex ("F", "M"), diagnosis (+1 ASD, -1 control), motion.
    scans : one array a subject, (n_volumes, n_regions).
    regions : one row a column of the scans.
    excluded : subject, reason.
    """

    subjects: pd.DataFrame
    scans: tuple[Floats, ...]
    regions: pd.DataFrame
    excluded: pd.DataFrame
    synthetic: bool = False

    def __repr__(self) -> str:
        kind = "synthetic subjects" if self.synthetic else "subjects"
        return f"<Cohort of {len(self.subjects)} {kind} at {', '.join(self.sites)}>"

    @property
    def sites(self) -> list[str]:
        return sorted(self.subjects["site"].unique())

    def keep(self, wanted: Array, reason: str | None = None) -> Self:
        """The subjects where the mask is true. With a reason, the others are listed as excluded."""
        dropped = [(subject, reason) for subject in self.subjects.index[~wanted]] if reason else []
        return replace(
            self,
            subjects=self.subjects[wanted],
            scans=tuple(scan for scan, keep in zip(self.scans, wanted, strict=True) if keep),
            excluded=pd.concat([self.excluded, exclusion_table(dropped)], ignore_index=True),
        )

    def at_sites(self, sites: Sequence[str]) -> Self:
        """The subjects of these sites, in any letter case. No sites means all."""
        if not sites:
            return self
        known = self.subjects["site"].str.casefold()
        if unknown := [site for site in sites if site.casefold() not in set(known)]:
            raise InputError(f"The cohort has no site named {', '.join(unknown)}. Choose from {', '.join(self.sites)}.")
        return self.keep(known.isin([site.casefold() for site in sites]).to_numpy())

    def counts(self) -> pd.DataFrame:
        """Numbers of subjects by site and sex (rows) and diagnosis (columns)."""
        subjects = self.subjects
        table = pd.crosstab([subjects["site"], subjects["sex"].map(SEX_NAMES)], subjects["diagnosis"])
        table = table.reindex(columns=list(DIAGNOSIS_NAMES), fill_value=0).rename(columns=DIAGNOSIS_NAMES)
        return table.rename_axis(columns=None).reset_index()

    def fingerprints(self) -> dict[str, str]:
        """A SHA-256 hash of each subject's phenotypes and scan, as they were read."""
        phenotypes = self.subjects.to_csv(header=False, lineterminator="\0").split("\0")
        return {
            subject: hashlib.sha256(row.encode() + np.ascontiguousarray(scan).tobytes()).hexdigest()
            for subject, row, scan in zip(self.subjects.index, phenotypes, self.scans, strict=False)
        }
