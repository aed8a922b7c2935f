"""A finished run, read-only: metrics, edges, atoms, scoring, exports and the methods text."""

from mvtc.results.base import Results
from mvtc.results.connectivity import ConnectivityResults
from mvtc.results.dictionary import DictionaryResults
from mvtc.results.images import AnatomicalResults, FunctionalResults, ImagesResults
from mvtc.results.timing import TimingResults
from mvtc.results.validation import ValidationResults

__all__ = [
    "AnatomicalResults",
    "ConnectivityResults",
    "DictionaryResults",
    "FunctionalResults",
    "ImagesResults",
    "Results",
    "TimingResults",
    "ValidationResults",
]
