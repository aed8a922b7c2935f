"""Files to a checked cohort."""

from mvtc.cohort.cohort import Cohort
from mvtc.cohort.demo import make_demo, planted_edges
from mvtc.cohort.diagnosis_and_sex import ASD, CONTROL, DIAGNOSIS_NAMES, FEMALE, MALE, SEX_NAMES
from mvtc.cohort.loading import read_cohort

__all__ = [
    "ASD",
    "CONTROL",
    "DIAGNOSIS_NAMES",
    "FEMALE",
    "MALE",
    "SEX_NAMES",
    "Cohort",
    "make_demo",
    "planted_edges",
    "read_cohort",
]
