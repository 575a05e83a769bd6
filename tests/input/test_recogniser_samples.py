"""Output that real recognisers gave."""

import gzip
import json
import tarfile

import pytest

from dialact import Item, TurnError
from dialact.input.recognisers import ENGINES, read_recogniser


@pytest.mark.parametrize(
    ("name", "opening", "length"),
    [
        ("amazon-transcribe/batch-plain.json", "welcome to amazon transcribe", 4),
        ("azure/batch-phrases.json", "hi hello how can i help you i am", None),
        ("azure/realtime-nbest-2-phrases.json", "hello hello hello", 3),
        ("deepgram/prerecorded-utterances.json", "yeah as as much as its worth", 62),
        ("deepgram/stream-digits.json", "testing 123 testing 123", 4),
        ("deepgram/stream-empty.json", "", 0),
        ("deepgram/stream-final.json", "ensure domestic tranquility", 3),
        ("google/v2-batch-response.json", "unit 1 page 14 real conversations hello hi", None),
        ("ibm-watson/stream-interim-hesitation.json", "so how are you doing these days th", None),
        ("ibm-watson/word-alternatives.json", "thunderstorms could produce", 10),
        ("vosk/empty-nbest.json", "", 0),
        ("vosk/words-conf-wrapped.json", "experience proves this", 3),
        ("whisper/silence-dots.json", "", 0),
        ("whisper/silence-hallucination.json", "", 0),
        ("whisper/timestamped.json", "yeah as much as its worth", None),
    ],
)
def test_real_output_is_read_by_its_own_engine_alone(resources, name, opening, length):
    owner = name.partition("/")[0].rpartition("-")[2]
    payload = (resources / "formats/asr" / name).read_bytes()
    words = read_recogniser(owner, payload).words
    assert " ".join(words).startswith(opening)
    assert length in (None, len(words))
    for engine in set(ENGINES) - {owner}:
        with pytest.raises(TurnError, match=f"reads as {owner}"):
            read_recogniser(engine, payload)


def test_real_unfinished_output_is_refused(resources):
    folder = resources / "formats/asr"
    with pytest.raises(TurnError, match="unfinished"):
        read_recogniser("google", (folder / "google/v1-longrunning-not-done.json").read_bytes())


def test_a_real_interim_result_is_a_partial_turn(resources):
    partial = resources / "formats/asr/amazon-transcribe/streaming-partial.json"
    turn = read_recogniser("transcribe", partial.read_bytes())
    assert turn.words and not turn.final


def test_real_segments_join_to_the_jobs_own_transcript(resources):
    path = resources / "formats/asr/amazon-transcribe/batch-alternatives-full.json.gz"
    job = json.loads(gzip.decompress(path.read_bytes()))
    joined = read_recogniser("transcribe", job).hypotheses
    del job["results"]["segments"]
    assert len(joined) == 10
    assert joined[0].words == read_recogniser("transcribe", job).words


def test_a_real_dstc_call_is_read_turn_by_turn(resources):
    with tarfile.open(resources / "data/dstc2/dstc2_traindev.tar.gz") as archive:
        member = next(each for each in archive if each.name.endswith("log.json"))
        log = json.load(archive.extractfile(member))
    turns = [read_recogniser("dstc", turn) for turn in log["turns"]]
    assert turns[0].context.system_act == (Item("welcomemsg"),)
    assert any(turn.network and len(turn.hypotheses) > 1 for turn in turns)
