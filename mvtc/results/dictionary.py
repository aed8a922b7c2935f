"""A finished validation of BS-SDL."""

from functools import cached_property

from mvtc.errors import InputError
from mvtc.results.atoms import LearnedDictionary
from mvtc.results.validation import ValidationResults
from mvtc.runs.jobs.dictionary import DictionaryJob
from mvtc.runs.settings import DictionarySettings
from mvtc.study.methods.bs_sdl import BS_SDL


class DictionaryResults(ValidationResults, of=DictionarySettings):
    _job: DictionaryJob

    @property
    def settings(self) -> DictionarySettings:
        return self._job.settings

    @property
    def has_dictionary(self) -> bool:
        return self._job.has_dictionary

    @cached_property
    def dictionary(self) -> LearnedDictionary:
        if not self.has_dictionary:
            raise InputError(f"{self.path} has no dictionary, as {BS_SDL.label} was not among its methods.")
        return LearnedDictionary(self._job)

    @property
    def warnings(self) -> list[str]:
        n_missing = len(self._job.missing())
        missing = f"{n_missing} instances were missing or unusable. Their subjects take part with the rest."
        return [*super().warnings, missing] if n_missing else super().warnings
