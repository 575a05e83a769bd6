"""Azure Speech: real-time phrases, simple or detailed, and batch and fast transcriptions."""

from collections.abc import Iterator

from dialact.input.recognisers.node import Node
from dialact.input.recognisers.segments import EVENT, NO_RESULTS, Segment, ranked

_NO_SPEECH = ("NoMatch", "InitialSilenceTimeout", "BabbleTimeout")
# The JavaScript SDK writes a status as its place in this enumeration.
_STATUSES = (
    "Success",
    *_NO_SPEECH,
    "Error",
    "EndOfDictation",
    "TooManyRequests",
    "BadRequest",
    "Forbidden",
)


def segments(message: Node) -> Iterator[Segment]:
    if error := message["error"]:
        raise error.failure()
    if phrases := message["recognizedPhrases"]:
        yield NO_RESULTS
        yield from map(_phrase, phrases)
    elif message.has("phrases", "combinedPhrases"):
        yield NO_RESULTS
        for phrase in message["phrases"] or message["combinedPhrases"]:
            heard = ranked([(phrase["text"].text(), phrase["confidence"].confidence())])
            yield heard._replace(channel=phrase["channel"].channel())
    elif message.has("RecognitionStatus", "NBest", "DisplayText"):
        yield _phrase(message)
    elif message["Text"] and message["Offset"]:
        yield Segment([(message["Text"].text(), 1.0)], final=False)
    elif message["status"] and not message["results"]:
        raise message["status"].unfinished()
    elif len(message.values()) == bool(message["Offset"] or message["context"]["serviceTag"]):
        yield EVENT  # the start or end of speech, or of a turn
    else:
        raise message.expected("`RecognitionStatus`, `recognizedPhrases` or `phrases`")


def _phrase(phrase: Node) -> Segment:
    status = phrase["RecognitionStatus"]
    if type(status.value) is int and 0 <= status.value < len(_STATUSES):
        status = Node(_STATUSES[status.value], status.path)
    name = status.text("Success")
    if name == "EndOfDictation":
        return NO_RESULTS
    if name in _NO_SPEECH:
        return ranked([])
    if name != "Success":
        raise status.failure()
    if phrase["NBest"]:
        heard = ranked(
            ((each["Lexical"] or each["Display"]).text(), each["Confidence"].confidence())
            for each in phrase["NBest"]
        )
        if not heard.rivals[0][0]:  # silence: the other entries are mere guesses, often "yes"
            heard = ranked([])
    else:
        heard = ranked([(phrase["DisplayText"].text(""), phrase["Confidence"].confidence())])
    return heard._replace(channel=phrase["Channel"].channel())
