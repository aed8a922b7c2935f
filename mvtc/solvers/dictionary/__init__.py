"""BS-SDL: supervised block-sparse dictionary learning."""

from mvtc.solvers.dictionary.coding import Dictionary, encode
from mvtc.solvers.dictionary.learning import Hyperparameters, learn, subject_scores

__all__ = ["Dictionary", "Hyperparameters", "encode", "learn", "subject_scores"]
