"""Vosk: what `Result()` and `FinalResult()` return."""

import math
from collections.abc import Iterator

from dialact.input.recognisers.node import Node
from dialact.input.recognisers.segments import Segment, least_confidence, ranked


def segments(message: Node) -> Iterator[Segment]:
    message = message["vosk"] or message  # the voskJs server's wrapper
    if error := message["error"]:
        raise error.failure()
    if partial := message["partial"]:
        yield Segment([(partial.text(), 1.0)], final=False)
    elif alternatives := message["alternatives"]:
        # `confidence` is a log-likelihood, so only differences within the list mean anything.
        scored = [(each["text"].text(), each["confidence"].number()) for each in alternatives]
        best = max((score for _, score in scored), default=0.0)
        rivals = [(text, math.exp(score - best)) for text, score in scored]
        yield Segment(rivals) if rivals else ranked([])
    elif message["text"] and not message.has("segments", "language", "avg_logprob", "Offset"):
        confidence = least_confidence(word["conf"].confidence() for word in message["result"])
        yield Segment([(message["text"].text(), 1.0)], confidence=confidence)
    else:
        raise message.expected("`alternatives`, or `text` without another engine's keys")
