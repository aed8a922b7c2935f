"""The methods. Each module here lists its own in METHODS."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from mvtc.study.method import Method
from mvtc.study.options import Analysis

DEFAULT_METHODS = ("sparse-mvtc-e", "kernel-mvmt", "tangent-ridge", "covariates")
DICTIONARY_METHOD = "bs-sdl"
BASELINE = "covariates"


@cache
def all_methods() -> dict[str, Method]:
    """Every method by name, in the order in which tables show them."""
    modules = [import_module(f"{__name__}.{module.name}") for module in iter_modules(__path__)]
    methods = sorted((method for module in modules for method in module.METHODS), key=lambda method: method.order)
    return {method.name: method for method in methods}


def methods_for(analysis: Analysis) -> list[str]:
    is_dictionary = analysis == "dictionary"
    return [name for name, method in all_methods().items() if (method.analysis == "dictionary") == is_dictionary]
