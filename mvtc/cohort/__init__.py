"""Files to a checked cohort."""

from mvtc.cohort.atlas import aal116, has_coordinates
from mvtc.cohort.coding import ASD, CONTROL, DIAGNOSIS_NAMES, FEMALE, MALE, SEX_NAMES
from mvtc.cohort.cohort import Cohort
from mvtc.cohort.demo import make_demo, planted_edges
from mvtc.cohort.loading import read_cohort

__all__ = [
    "ASD",
    "CONTROL",
    "DIAGNOSIS_NAMES",
    "FEMALE",
    "MALE",
    "SEX_NAMES",
    "Cohort",
    "aal116",
    "has_coordinates",
    "make_demo",
    "planted_edges",
    "read_cohort",
]
