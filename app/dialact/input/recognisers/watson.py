"""IBM Watson Speech to Text: responses, streams and asynchronous jobs."""

import re
from collections.abc import Iterator

from dialact.input.recognisers.node import Node
from dialact.input.recognisers.segments import (
    EVENT,
    NO_RESULTS,
    Segment,
    blanked,
    ranked_transcripts,
)

_JAPANESE_HESITATION = re.compile(r"(?<!\S)D_\S+")


def segments(message: Node) -> Iterator[Segment]:
    if error := message["error"]:
        if not (isinstance(error.value, str) and error.value.startswith("No speech detected")):
            raise error.failure()
        yield NO_RESULTS
    elif results := message["results"]:
        if message["status"].text("completed") != "completed" and results.is_list:
            raise message["status"].unfinished()
        yield NO_RESULTS
        for result in results:
            yield from map(_segment, result["results"] or [result])  # a job nests them twice
    elif status := message["status"] or message["event"]:
        raise status.unfinished()
    elif message.has("state", "speaker_labels", "processing_metrics", "audio_metrics", "warnings"):
        yield EVENT
    else:
        raise message.expected("`results`")


def _segment(result: Node) -> Segment:
    final = result["final"].flag()
    heard = ranked_transcripts(result["alternatives"])
    rivals = [(_clean(text), weight) for text, weight in heard.rivals]
    network = [
        [
            {"word": _clean(arc["word"].text()), "prob": arc["confidence"].number()}
            for arc in bin_["alternatives"]
        ]
        for bin_ in result["word_alternatives"]
    ]
    return Segment(rivals, final, network=network, confidence=heard.confidence)


def _clean(text: str) -> str:
    return blanked(_JAPANESE_HESITATION, text)
