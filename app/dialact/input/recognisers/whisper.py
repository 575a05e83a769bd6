"""Whisper, faster-whisper and the hosted API: a transcription, or a list of its segments."""

import re
from collections.abc import Iterator

from dialact.input.recognisers.node import Node
from dialact.input.recognisers.segments import NO_RESULTS, Segment

_NO_SPEECH_ABOVE = 0.6
# Whisper's own bound is -1, which lets through what it invents for silence at about -0.9.
_UNSURE_BELOW = -0.5
_LOOPING_ABOVE = 2.4
_SOUNDS = re.compile(r"\[[^\[\]]*\]|\([^()]*\)|\*[^\W\d][\w ]*\*|[♪♫🎵🎶]")


def segments(message: Node) -> Iterator[Segment]:
    if error := message["error"]:
        raise error.failure()
    if not message.has("text", "segments") or message.has("result", "Offset"):
        raise message.expected("`segments`, or `text` without another engine's keys")
    if parts := list(message["segments"]):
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
    return Segment([(_SOUNDS.sub(" ", text), 1.0)])
