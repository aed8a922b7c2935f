"""What the results of validating methods share."""

import pandas as pd

from mvtc.cohort.cohort import POOLED
from mvtc.cohort.reading import Decision
from mvtc.results.base import Results
from mvtc.runs.csv_tables import write_table
from mvtc.runs.folder import RunFolder
from mvtc.runs.jobs.validation import ValidationJob
from mvtc.runs.settings import ConnectivitySettings, DictionarySettings
from mvtc.runs.stored_folds import StoredFolds
from mvtc.study.methods import all_methods
from mvtc.study.options import Validation
from mvtc.words import counted, first_few


class ValidationResults(Results):
    _job: ValidationJob[ConnectivitySettings | DictionarySettings]

    def _contents(self) -> str:
        subjects = "synthetic subjects" if self.synthetic else "subjects"
        return f"{self.settings.title} ({', '.join(self.settings.methods)}) on {len(self.subjects)} {subjects}"

    @property
    def settings(self) -> ConnectivitySettings | DictionarySettings:
        return self._job.settings

    @property
    def stored(self) -> StoredFolds:
        return self._job.stored

    @property
    def synthetic(self) -> bool:
        return self.stored.synthetic

    @property
    def subjects(self) -> pd.DataFrame:
        return self.stored.subjects.copy(deep=False)

    @property
    def excluded(self) -> pd.DataFrame:
        return self.stored.excluded.copy(deep=False)

    @property
    def reading(self) -> tuple[Decision, ...]:
        """How the run's files were read."""
        return self.stored.reading

    @property
    def warnings(self) -> list[str]:
        return list(self.stored.cautions)

    @property
    def predictions(self) -> pd.DataFrame:
        return self.stored.predictions.copy(deep=False)

    @property
    def metrics(self) -> pd.DataFrame:
        return self.stored.metrics.copy(deep=False)

    @property
    def permuted(self) -> pd.DataFrame:
        return self.stored.permuted.copy(deep=False)

    @property
    def permutation_test(self) -> pd.DataFrame:
        return self.stored.permutation_test.copy(deep=False)

    @property
    def stage_seconds(self) -> pd.DataFrame:
        return self.stored.stage_seconds.copy(deep=False)

    def tables(self) -> dict[str, pd.DataFrame]:
        """The run's CSV tables by name, computed from its folds, so that damage to those files goes no further."""
        return self._job.tables()

    def hand_study_to(self, run: RunFolder) -> None:
        """Make a new run work on this one's subjects and data, whatever has become of their files."""
        assert isinstance(run.settings, Validation)
        # Should the copy be damaged, this shows whether the input is still the same.
        write_table(run.path / "subjects.csv", self.tables()["subjects.csv"])
        self.stored.copy_to(run.path, run.settings)

    def damaged_tables(self) -> list[str]:
        """The CSV files that are missing, or no longer hold what the folds give."""
        return self._job.damaged_tables()

    @property
    def headline(self) -> str:
        pooled = self.metrics[self.metrics["site"] == POOLED].set_index("method")["auc"]
        areas = [f"{all_methods()[name].label} {pooled[name]:.2f}" for name in self.settings.methods]
        subjects = counted(len(self.subjects), "synthetic subject" if self.synthetic else "subject")
        return f"{subjects}. AUC: {first_few(areas)}."

    def summary(self) -> str:
        tables = [self.metrics, self.permutation_test] if self.settings.permutations else [self.metrics]
        parts = [table.to_string(index=False, float_format="{:.3f}".format) for table in tables]
        if self.reading:
            parts.insert(0, "\n".join(map(str, self.reading)))
        parts.append(f"{len(self.subjects)} subjects took part; excluded.csv lists who did not, and why.")
        return "\n\n".join(parts) + f"\n{super().summary()}"
