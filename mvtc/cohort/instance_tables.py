"""Instances from tables: one table an instance, one row a subject, one column a feature."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from mvtc.cohort.instances import Instance, InstanceCohort, Space, assemble, held, labelled
from mvtc.cohort.phenotypes import HEADERS, Phenotypes
from mvtc.errors import InputError
from mvtc.formats.file_names import SubjectFinder
from mvtc.formats.tables import column_key, parse_number, read_grid

# Such columns describe the subject. Taken as features, they could give the diagnosis away.
_PHENOTYPE_KEYS = {column_key(header) for headers in HEADERS.values() for header in headers}
_ID_KEYS = {column_key(header) for header in HEADERS["subject"]}


def _read_features(path: Path, finder: SubjectFinder) -> tuple[list[str], dict[str, list[list[str]]]]:
    """The features' names, and each subject's rows of cells."""
    grid = read_grid(path, fills=lambda keys: False)

    def is_a_subjects(row: list[str]) -> bool:
        has_id = any(finder.known(cell) for cell in row[:5])
        return has_id and any(not np.isnan(parse_number(cell)) for cell in row)

    first = next((n for n in range(1, len(grid)) if is_a_subjects(grid[n])), None)
    if first is None:
        raise InputError(f"{path.name} has no header with rows of known subjects below it. Check its column of ids.")
    # Of several header rows, the last that names most columns is the one meant for people.
    header = max(grid[:first][::-1], key=lambda row: sum(map(bool, row)) * 2 > len(grid[first]))
    keys = [column_key(cell) for cell in header]
    matches = [
        sum(bool(finder.known(row[n])) for row in grid[first:] if n < len(row)) for n in range(min(5, len(keys)))
    ]
    id_column = next((n for n, key in enumerate(keys) if key in _ID_KEYS), int(np.argmax(matches)))
    body = [row + [""] * (len(header) - len(row)) for row in grid[first:]]
    columns = [
        n
        for n, key in enumerate(keys)
        if n != id_column and key and key not in _PHENOTYPE_KEYS and not key.startswith("unnamed")
        if sum(not np.isnan(parse_number(row[n])) for row in body[:50]) * 2 > len(body[:50])
    ]
    if not columns:
        raise InputError(f"{path.name} has no column of numbers beside the ids. Give one column a feature.")
    rows: dict[str, list[list[str]]] = {}
    for row in body:
        if any(row[len(header) :]):
            raise InputError(f"In {path.name}, the row of {row[id_column]} has more cells than the header.")
        if row[id_column] and row != header:
            rows.setdefault(finder.known(row[id_column]) or row[id_column], []).append([row[n] for n in columns])
    return [header[n] for n in columns], rows


def table_instances(paths: Mapping[str, Path], phenotypes: Phenotypes) -> InstanceCohort:
    finder = SubjectFinder(phenotypes.ids)
    features: list[str] = []
    by_name: dict[str, dict[str, Instance]] = {name: {} for name in paths}
    reasons = {}
    for name, path in paths.items():
        names, rows = _read_features(path, finder)
        features = features or names
        repeated = [feature for feature in names if names.count(feature) > 1]
        odd = sorted(set(names) ^ set(features)) + repeated
        if odd:
            raise InputError(f"{path.name} must have each column of the first table once, but differs in '{odd[0]}'.")
        order = [names.index(feature) for feature in features]
        for subject, (cells, *repeats) in rows.items():
            values = np.array([parse_number(cells[n]) for n in order])
            if objection := phenotypes.objection(subject):
                reasons[subject] = f"{path.name}: {objection}"
            elif any(other != cells for other in repeats):
                reasons[subject] = f"{path.name} has several different rows for it. Keep one."
            elif np.isnan(values).any() or not values.any():
                reasons[subject] = f"In {path.name}, its row has a value that is no number, or only zeros."
            else:
                by_name[name][subject] = held(values)
    return assemble(phenotypes.subjects, by_name, Space("table", labelled(features)), reasons)
