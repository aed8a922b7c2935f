import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mvtc import InputError
from mvtc.runs.csv_tables import to_csv
from mvtc.study import groups as grouping
from mvtc.study.folds import stratified_folds
from mvtc.study.groups import Group


def people(rows):
    return pd.DataFrame(rows, columns=["site", "sex", "age"])


@given(st.integers(0, 10**6), st.integers(1, 400), st.integers(2, 40))
def test_automatic_groups_hold_everyone_once_and_are_large_enough(seed, n, min_size):
    random = np.random.default_rng(seed)
    female = random.beta(1, 1)
    subjects = pd.DataFrame(
        {
            "site": random.choice(list("ABCDEF"), n, p=random.dirichlet(np.ones(6))),
            "sex": random.choice(["F", "M"], n, p=[female, 1 - female]),
            "age": random.uniform(6, 12, n).round(random.integers(0, 3)),
        }
    )
    fits = grouping.memberships(grouping.automatic_groups(subjects, min_size), subjects)
    assert (fits.sum(axis=1) == 1).all()
    assert fits.sum(axis=0).min() >= min(min_size, n)


def test_table_1_gives_the_known_group_sizes(abide):
    assigned = grouping.assign(grouping.table1_groups(), abide.at_sites(["NYU", "um_1"]).subjects)
    assert np.bincount(assigned).tolist() == [12, 14, 11, 33, 27, 20, 17, 12, 13, 12, 13, 13, 13, 11, 11, 13, 23, 26]


def test_overlaps_go_to_the_first_group_and_the_upper_age_is_included():
    groups = [Group(age_above=6, age_up_to=10), Group(sex="F")]
    assigned = grouping.assign(groups, people([("A", "F", 10), ("A", "F", 6), ("A", "M", 6)]))
    assert assigned.tolist() == [0, 1, grouping.NO_GROUP]


def test_a_subject_without_a_group_is_scored_by_the_nearest_in_sex_and_age():
    groups = grouping.table1_groups()
    subjects = people([("NYU", "M", 11), ("New", "F", 13), ("NYU", "M", 55)])
    shares = grouping.scoring_shares(groups, np.arange(18), subjects.assign(group=grouping.assign(groups, subjects)))
    assert [np.flatnonzero(row).tolist() for row in shares] == [[4], [1, 11], [10]]
    np.testing.assert_allclose(shares.sum(axis=1), 1)


def test_groups_survive_a_csv_file(tmp_path):
    groups = (*grouping.table1_groups(), Group(name="Rest, all", sites=("A", "B"), age_above=2.5))
    (path := tmp_path / "groups.csv").write_text(to_csv(grouping.groups_table(groups)))
    assert grouping.read_groups(path) == groups


@pytest.mark.parametrize(
    ("row", "message"), [("A,X,1,2", "sex is 'X'"), ("A,F,ten,", "'ten' is not a number"), ("A,F,9,3", "less than")]
)
def test_a_bad_group_is_named(tmp_path, row, message):
    (path := tmp_path / "groups.csv").write_text(f"sites,sex,age_above,age_up_to\n{row}\n")
    with pytest.raises(InputError, match=f"groups.csv, group 1.*{message}"):
        grouping.read_groups(path)


def test_folds_spread_every_group_and_diagnosis():
    random = np.random.default_rng(0)
    subjects = pd.DataFrame({"group": random.integers(0, 18, 294), "diagnosis": random.choice([1, -1], 294)})
    folds = stratified_folds(subjects, 10, random)
    for strata in ([subjects["diagnosis"]], [subjects["group"], subjects["diagnosis"]]):
        assert np.ptp(pd.crosstab(strata, folds).to_numpy(), axis=1).max() <= 1
