"""Deepgram: transcribed files, streams and Flux turns."""

from collections.abc import Iterator

from dialact.input.recognisers.node import Node
from dialact.input.recognisers.segments import EVENT, NO_RESULTS, Segment, ranked_transcripts

_EVENTS = ("Connected", "Metadata", "SpeechStarted", "UtteranceEnd")


def segments(message: Node) -> Iterator[Segment]:
    kind = message["type"].text("")
    if error := message["err_msg"] or message["error"]:
        raise error.failure()
    if kind == "Error":
        raise (message["description"] or message).failure()
    if kind in _EVENTS:
        yield EVENT
    elif kind == "TurnInfo":
        # Any other event, `EagerEndOfTurn` too, may yet be withdrawn.
        final = message["event"].text() == "EndOfTurn"
        yield Segment([(message["transcript"].text(), 1.0)], final)
    elif alternatives := message["channel"]["alternatives"]:
        channel = str([index.number() for index in message["channel_index"]])
        yield Segment(ranked_transcripts(alternatives), message["is_final"].flag(), channel)
    elif channels := message["results"]["channels"]:
        yield NO_RESULTS
        for each in channels:
            yield Segment(ranked_transcripts(each["alternatives"]), channel=each.path)
    elif message["request_id"] and len(message.values()) == 1:
        raise message.refusal("the job is unfinished; send what Deepgram posts to the callback")
    else:
        raise message.expected("`results.channels`, `channel.alternatives` or a `TurnInfo`")
