"""Regions: their names, places and lobes."""

from mvtc.atlases.atlas_files import read_atlas
from mvtc.atlases.built_in import aal116
from mvtc.atlases.regions import has_coordinates, identify_regions

__all__ = ["aal116", "has_coordinates", "identify_regions", "read_atlas"]
