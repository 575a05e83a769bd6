"""Amazon Transcribe: a batch job's transcript file, or streaming events."""

import math
from collections.abc import Iterator

from dialact.input.recognisers.node import Node
from dialact.input.recognisers.segments import NO_RESULTS, Segment, least_confidence, ranked

# One word scored 0 must not make its whole alternative impossible, or unscored.
_LEAST_WORD_CONFIDENCE = 0.01


def segments(message: Node) -> Iterator[Segment]:
    message = message["TranscriptEvent"] or message
    if error := message["Error"] or message["Message"]:
        raise error.failure()
    if job := message["TranscriptionJob"]:
        raise job["TranscriptionJobStatus"].unfinished()
    if message["status"].text("COMPLETED").upper() != "COMPLETED":
        raise message["status"].unfinished()
    if results := message["Transcript"]["Results"]:
        yield NO_RESULTS
        for result in results:
            final = not result["IsPartial"].flag()
            yield _segment(result)._replace(final=final, channel=result["ChannelId"].text(""))
    elif message["results"]["transcripts"]:
        yield NO_RESULTS
        yield from _batch(message["results"])
    else:
        raise message.expected("`results.transcripts` or `Transcript.Results`")


def _batch(results: Node) -> list[Segment]:
    # With channel identification, the other lists interleave the channels.
    if len(channels := list(results["channel_labels"]["channels"])) > 1:
        return [_channel(each) for each in channels]
    confidence = least_confidence(_scores(results))
    return [_segment(each) for each in results["segments"]] or [
        Segment([(each["transcript"].text(), 1.0)], confidence=confidence)
        for each in results["transcripts"]
    ]


def _channel(channel: Node) -> Segment:
    text = " ".join(_chosen(item)["content"].text("") for item in channel["items"])
    confidence = least_confidence(_scores(channel))
    return Segment([(text, 1.0)], channel=channel.path, confidence=confidence)


def _segment(segment: Node) -> Segment:
    """Only words are scored, so rivals are compared by the product of theirs."""
    scored = [(each["transcript"].text(), _scores(each)) for each in segment["alternatives"]]
    heard = ranked(
        (text, math.prod(max(s, _LEAST_WORD_CONFIDENCE) for s in scores) if scores else None)
        for text, scores in scored
    )
    return heard._replace(confidence=least_confidence(scored[0][1]) if scored else None)


def _scores(holder: Node) -> list[float]:
    """The confidence of each word among `items`."""
    words = (_chosen(item) for item in holder["items"] if item["type"].value != "punctuation")
    return [score for word in words if (score := word["confidence"].confidence()) is not None]


def _chosen(item: Node) -> Node:
    """An item holds its word itself, or in a list of one."""
    return next(iter(item["alternatives"]), item)
