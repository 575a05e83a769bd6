"""Azure Speech: real-time phrases, simple or detailed, and batch transcriptions."""

from collections.abc import Iterator

from dialact.input.recognisers.node import Node
from dialact.input.recognisers.segments import NO_RESULTS, Segment, ranked

_NO_SPEECH = ("NoMatch", "InitialSilenceTimeout", "BabbleTimeout")


def segments(message: Node) -> Iterator[Segment]:
    if error := message["error"]:
        raise error.failure()
    if phrases := message["recognizedPhrases"]:
        yield NO_RESULTS
        yield from map(_phrase, phrases)
    elif message.has("RecognitionStatus", "NBest", "DisplayText"):
        yield _phrase(message)
    elif message["Text"] and message["Offset"]:
        yield Segment([(message["Text"].text(), 1.0)], final=False)
    elif message["status"] and not message["results"]:
        raise message["status"].unfinished()
    else:
        raise message.expected("`RecognitionStatus` or `recognizedPhrases`")


def _phrase(phrase: Node) -> Segment:
    status = phrase["RecognitionStatus"]
    name = status.text("Success")
    if name == "EndOfDictation":
        return NO_RESULTS
    if name in _NO_SPEECH:
        return Segment(ranked([]))
    if name != "Success":
        raise status.failure()
    if phrase["NBest"]:
        rivals = ranked(
            ((each["Lexical"] or each["Display"]).text(), each["Confidence"].confidence())
            for each in phrase["NBest"]
        )
        if not rivals[0][0]:  # silence: the other entries are mere guesses, often "yes"
            rivals = rivals[:1]
    else:
        rivals = [(phrase["DisplayText"].text(""), 1.0)]
    return Segment(rivals, channel=str(phrase["Channel"].number(0)))
