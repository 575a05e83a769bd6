import math

import pytest

from dialact.input.recognisers import read_recogniser
from payloads import (
    DSTC,
    aws_alternative,
    aws_job,
    azure,
    azure_fast,
    deepgram,
    flux,
    google,
    watson,
    whisper,
    whisper_cpp,
)

AWS_ITEMS = [
    {"type": "pronunciation", "alternatives": [{"content": "yes", "confidence": "0.6"}]},
    {"type": "punctuation", "alternatives": [{"content": ".", "confidence": "0.0"}]},
]
AWS_SEGMENT = {"alternatives": [aws_alternative(("oh", 0.9), ("yes", 0.6))]}
LOG = math.log(0.6)


@pytest.mark.parametrize(
    ("engine", "payload", "confidence"),
    [
        ("vosk", {"text": "oh yes", "result": [{"conf": 1.0}, {"conf": 0.6}]}, 0.6),
        ("vosk", {"alternatives": [{"text": "yes", "confidence": 0.6}]}, None),
        ("google", google(("oh", 0.9), ("yes", 0.6), ("", 0.1), ("please", 0.0)), 0.6),
        ("google", google(("yes", 0.0)), None),
        ("google", [google(("yet", 0.1), stability=0.5), google(("yes", 0.6), isFinal=True)], 0.6),
        ("azure", azure(("yes", 0.6), ("yet", 0.9)), 0.6),
        ("azure", azure_fast(("Yes.", 0.6)), 0.6),
        ("transcribe", aws_job("Yes.", items=AWS_ITEMS), 0.6),
        ("transcribe", aws_job("", segments=[AWS_SEGMENT]), 0.6),
        ("watson", watson(("yes", 0.6)), 0.6),
        ("deepgram", deepgram("yes"), 0.9),
        ("deepgram", flux("yes", "EndOfTurn"), None),
        ("deepgram", flux("yes", "EndOfTurn") | {"words": [{"confidence": 0.6}]}, 0.6),
        ("whisper", {"text": "Yes."}, None),
        ("whisper", whisper(" Yes.", avg_logprob=LOG, no_speech_prob=1e-10), 0.6),
        ("whisper", whisper(" Yes.", avg_logprob=-0.9, no_speech_prob=0.02), math.exp(-0.9)),
        ("whisper", whisper(" Thank you.", avg_logprob=-0.9, no_speech_prob=1e-10), 0.01),
        ("whisper", whisper(" Yes.", avg_logprob=-9999, no_speech_prob=0.02), 0.01),
        ("whisper", whisper_cpp(" Yes.", prob=0.6), 0.6),
        ("whisper", {"text": "Yes.", "logprobs": [{"logprob": 2 * LOG}, {"logprob": 0}]}, 0.6),
        ("twilio", "SpeechResult=Yes.&Confidence=0.6", 0.6),
        ("twilio", "SpeechResult=Yes.&Confidence=0.0", None),
        ("dstc", DSTC, None),
    ],
)
def test_a_turn_has_the_confidence_of_its_most_doubtful_part(engine, payload, confidence):
    assert read_recogniser(engine, payload).confidence == pytest.approx(confidence)
