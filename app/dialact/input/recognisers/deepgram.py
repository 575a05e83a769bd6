"""Deepgram: transcribed files, streams and Flux turns."""

from collections.abc import Iterator

from dialact.input.recognisers.node import Node
from dialact.input.recognisers.segments import (
    EVENT,
    NO_RESULTS,
    Segment,
    least_confidence,
    ranked_transcripts,
)


def segments(message: Node) -> Iterator[Segment]:
    kind = message["type"].text("")
    if error := message["err_msg"] or message["error"]:
        raise error.failure()
    if kind == "Error":
        raise (message["description"] or message).failure()
    if kind == "TurnInfo":
        # Any other event, `EagerEndOfTurn` too, may yet be withdrawn.
        final = message["event"].text() == "EndOfTurn"
        confidence = least_confidence(word["confidence"].confidence() for word in message["words"])
        yield Segment([(message["transcript"].text(), 1.0)], final, confidence=confidence)
    elif kind not in ("", "Results") and not message.has("transcript", "text", "results"):
        yield EVENT  # such as `UtteranceEnd` or `ConfigureSuccess`; Deepgram keeps adding kinds
    elif alternatives := message["channel"]["alternatives"]:
        channel = ",".join(index.channel() for index in message["channel_index"])
        final = message["is_final"].flag()
        yield ranked_transcripts(alternatives)._replace(final=final, channel=channel)
    elif channels := message["results"]["channels"]:
        yield NO_RESULTS
        for each in channels:
            yield ranked_transcripts(each["alternatives"])._replace(channel=each.path)
    elif message["request_id"] and len(message.values()) == 1:
        raise message.refusal("the job is unfinished; send what Deepgram posts to the callback")
    else:
        raise message.expected("`results.channels`, `channel.alternatives` or a `TurnInfo`")
