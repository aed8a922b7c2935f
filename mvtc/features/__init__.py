"""Cohort to arrays."""

from mvtc.features.connectivity_cohort import ConnectivityCohort
from mvtc.features.connectomes import Connectomes
from mvtc.features.edges import edge_regions, to_edges, to_matrix
from mvtc.features.instances import Instances
from mvtc.features.screening import Screen, fit_screen
from mvtc.features.sources import InstanceSource, SeriesSource, Source, SourceView
from mvtc.features.views import FC, VIEWS, View, view_named

__all__ = [
    "FC",
    "VIEWS",
    "ConnectivityCohort",
    "Connectomes",
    "InstanceSource",
    "Instances",
    "Screen",
    "SeriesSource",
    "Source",
    "SourceView",
    "View",
    "edge_regions",
    "fit_screen",
    "to_edges",
    "to_matrix",
    "view_named",
]
