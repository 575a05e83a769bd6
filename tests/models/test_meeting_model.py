"""The bundled `meeting` model."""

from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dialact import Classifier
from dialact.artifact import locate
from dialact_training.data.corpora.fetch import fetch
from dialact_training.data.corpora.mrda import MRDA

CONTEXT = {"previous_text": "we ran it twice", "speaker_changed": True, "pause": 0.3, "duration": 1}
WORDS = st.lists(st.sampled_from(["so", "uh", "huh", "th-", "is", "it", "running", "é", "-"]))
SECONDS = st.floats(allow_nan=False, allow_infinity=False)


@pytest.fixture(scope="module")
def meeting():
    return Classifier.load("meeting")


def test_it_is_small_and_has_the_five_acts(meeting):
    assert locate("meeting").stat().st_size <= 2_000_000
    assert meeting.acts == ("backchannel", "disruption", "floor_grabber", "question", "statement")


@pytest.mark.parametrize(
    ("text", "act"),
    [
        ("Then we'd need to re-", "disruption"),
        ("Um, so, uh, well, um", "floor_grabber"),
        ("Where did you put the spare batteries?", "question"),
        ("The second recording is much cleaner.", "statement"),
    ],
)
def test_it_reads_utterances_that_the_corpus_lacks(meeting, text, act):
    assert meeting.classify(text).act == act


@pytest.mark.parametrize(
    ("corpus", "others"),
    [
        ("o_k", ["okay", "OK", "O.K.", "O. K.", "Okay!"]),
        ("uh-huh", ["uh huh", "Uhhuh", "Uh-huh."]),
        ("mm-hmm", ["mm hmm", "Mhm", "mm-hm", "mmhmm"]),
    ],
)
def test_ordinary_spellings_read_as_the_corpuss(meeting, corpus, others):
    def classify(text):
        return meeting.classify(text, context={"previous_text": text})

    assert classify(corpus).accepted
    for other in others:
        assert classify(other) == classify(corpus)


def test_context_decides_what_right_means(meeting):
    def act(**context):
        before = {
            "previous_text": "and then we have to run the whole thing twice",
            "duration": 0.25,
        }
        return meeting.classify("right", context=before | context).act

    assert act(speaker_changed=False, pause=0.2) == "question"
    assert act(speaker_changed=True, pause=-0.5) == "backchannel"


def test_any_part_of_the_context_is_used_and_leaves_a_clear_case_clear(meeting):
    subsets = [keys for size in range(5) for keys in combinations(CONTEXT, size)]
    results = [
        meeting.classify("did you try the new data", context={key: CONTEXT[key] for key in keys})
        for keys in subsets
    ]
    assert {result.act for result in results} == {"question"}
    assert len({result.confidence for result in results}) == len(subsets)


@given(WORDS, WORDS, st.none() | st.booleans(), st.none() | SECONDS, st.none() | SECONDS.map(abs))
def test_any_turn_gets_probabilities(meeting, words, previous, changed, pause, duration):
    context = dict(zip(CONTEXT, (" ".join(previous), changed, pause, duration), strict=True))
    result = meeting.classify(" ".join(words), context=context, explain=True)
    assert sum(each.prob for each in result.ranking) == pytest.approx(1)


def test_its_dev_error_is_within_the_stated_bounds(meeting, resources, tmp_path, monkeypatch):
    monkeypatch.setenv("DIALACT_DATA_DIR", str(tmp_path))
    fetch(MRDA, resources / "data/mrda")
    for view, bound in (("words", 0.200), ("context", 0.191)):
        dev = MRDA.load("dev", view)
        assert sum(meeting.classify_turn(e.turn).act != e.act for e in dev) <= bound * len(dev)
