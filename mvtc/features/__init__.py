"""Cohort to arrays."""

from mvtc.features.connectivity_cohort import ConnectivityCohort, load_cohort, load_demo
from mvtc.features.connectomes import VIEW_NAMES, Connectomes
from mvtc.features.edges import edge_regions, to_edges, to_matrix
from mvtc.features.instances import Instances
from mvtc.features.screening import Screen, fit_screen

__all__ = [
    "VIEW_NAMES",
    "ConnectivityCohort",
    "Connectomes",
    "Instances",
    "Screen",
    "edge_regions",
    "fit_screen",
    "load_cohort",
    "load_demo",
    "to_edges",
    "to_matrix",
]
