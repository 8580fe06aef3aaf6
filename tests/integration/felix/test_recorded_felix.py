"""The guard and calico_policy_info against what a real Felix was seen to do."""

import itertools

import pytest

from lab.felix.recording import SEEDS, Recording, cases
from lab.felix.verdicts import Tally

REPLAYED = {"etcdv3": 50, "kubernetes": 20}


def test_the_recording_is_of_the_generated_cases():
    generated = {case.digest for datastore in SEEDS for case in cases(datastore)}
    assert generated == set(Recording().states), "record again, with CALICO_FELIX and TORTIE_FELIX_RECORD"


@pytest.mark.parametrize("datastore", SEEDS)
def test_the_verdicts_agree_with_the_recording(stores, datastore):
    recording, tally = Recording(), Tally()
    for case in itertools.islice(cases(datastore), REPLAYED[datastore]):
        tally.compare(stores[datastore], case, recording[case])
    assert not tally.disagreements, "\n".join(tally.disagreements)
    assert min(tally.counts["cases allowed"], tally.counts["cases refused"]) >= REPLAYED[datastore] / 4
