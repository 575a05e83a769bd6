"""Amazon Transcribe: a batch job's transcript file, or streaming events."""

import math
from collections.abc import Iterator

from dialact.input.recognisers.node import Node
from dialact.input.recognisers.segments import NO_RESULTS, Segment, ranked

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
        return [Segment([(_spoken(each), 1.0)], channel=each.path) for each in channels]
    return [_segment(each) for each in results["segments"]] or [
        Segment([(each["transcript"].text(), 1.0)]) for each in results["transcripts"]
    ]


def _spoken(channel: Node) -> str:
    words = (word for item in channel["items"] for word in list(item["alternatives"])[:1])
    return " ".join(word["content"].text() for word in words)


def _segment(segment: Node) -> Segment:
    alternatives = segment["alternatives"]
    return Segment(ranked((each["transcript"].text(), _confidence(each)) for each in alternatives))


def _confidence(alternative: Node) -> float | None:
    """Only words are scored, so an alternative gets their product."""
    words = (item for item in alternative["items"] if item["type"].value != "punctuation")
    scores = [score for word in words if (score := word["confidence"].confidence()) is not None]
    return math.prod(max(score, _LEAST_WORD_CONFIDENCE) for score in scores) if scores else None
