"""Whisper, faster-whisper, whisper.cpp and the hosted API: a transcription, or its segments."""

import math
import re
from collections.abc import Iterator

from dialact.input.recognisers.node import Node
from dialact.input.recognisers.segments import NO_RESULTS, Segment, blanked

_NO_SPEECH_ABOVE = 0.6
# Whisper's own bound is -1, which lets through what it invents for silence at about -0.9.
_UNSURE_BELOW = -0.5
_FAILED_BELOW = -1.0
# The `turbo` model's `no_speech_prob` is below this even for silence, so only a poor log
# probability gives its inventions away.
_DEAF_BELOW = 1e-6
_INVENTED_BELOW = -0.8
_NO_CONFIDENCE = 0.01  # 0 would mean unset
_LOOPING_ABOVE = 2.4
_SOUNDS = re.compile(r"\[[^\[\]]*\]|\([^()]*\)|\*[^\W\d][\w ]*\*|[♪♫🎵🎶]")


def segments(message: Node) -> Iterator[Segment]:
    if error := message["error"]:
        raise error.failure()
    if message["transcription"].is_list:  # whisper.cpp's command line
        yield NO_RESULTS
        yield from map(_segment, message["transcription"])
    elif not message.has("text", "segments") or message.has("result", "Offset"):
        raise message.expected("`segments`, or `text` without another engine's keys")
    elif parts := list(message["segments"]):
        yield from map(_segment, parts)
    else:
        yield _segment(message) if message["text"] else NO_RESULTS


def _segment(part: Node) -> Segment:
    text = part["text"].text()
    unsure = part["avg_logprob"].number(_UNSURE_BELOW) <= _UNSURE_BELOW
    if unsure and part["no_speech_prob"].number(0) > _NO_SPEECH_ABOVE:
        return NO_RESULTS
    if (ratio := part["compression_ratio"]).number(0) > _LOOPING_ABOVE:
        raise ratio.refusal(f"above {_LOOPING_ABOVE}, the decoder has failed and repeats itself")
    return Segment([(blanked(_SOUNDS, text), 1.0)], confidence=_confidence(part))


def _confidence(part: Node) -> float | None:
    logprob = _mean_logprob(part)
    if logprob is None:
        return None
    deaf = part["no_speech_prob"].number(0) < _DEAF_BELOW
    if logprob < (_INVENTED_BELOW if deaf else _FAILED_BELOW):
        return _NO_CONFIDENCE
    return math.exp(min(logprob, 0.0))


def _mean_logprob(part: Node) -> float | None:
    if mean := part["avg_logprob"]:
        return mean.number()
    # The hosted API's `logprobs`, or whisper.cpp's tokens less its marks, such as "[_BEG_]".
    logprobs = [token["logprob"].number() for token in part["logprobs"]] or [
        math.log(prob)
        for token in part["tokens"]
        if isinstance(token.value, dict) and not token["text"].text("").startswith("[_")
        if (prob := token["p"].confidence())
    ]
    return sum(logprobs) / len(logprobs) if logprobs else None
