"""Regions: their names, places, lobes and networks."""

from mvtc.atlases.atlas_files import read_atlas
from mvtc.atlases.built_in import aal116
from mvtc.atlases.regions import has_coordinates

__all__ = ["aal116", "has_coordinates", "read_atlas"]
