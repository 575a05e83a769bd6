"""Google Cloud Speech-to-Text v1 and v2: responses, operations, batches and streams."""

from collections.abc import Iterator

from dialact.input.recognisers.node import Node
from dialact.input.recognisers.segments import EVENT, NO_RESULTS, Segment, ranked_transcripts

# Protobuf's JSON drops an empty `results`, so silence may have only these keys, or none.
_BOOKKEEPING = ("totalBilledTime", "totalBilledDuration", "requestId", "@type")


def segments(message: Node) -> Iterator[Segment]:
    response = _response(message)
    if response["result_index"]:
        raise response.expected("no `result_index`")
    results = list(response["results"])
    for result in results:
        if result.has("final", "results"):
            raise result.expected("`alternatives`, and neither `final` nor `results`")
        heard = ranked_transcripts(result["alternatives"])
        yield heard._replace(final=_is_final(result), channel=result["channelTag"].channel())
    if results:
        return
    if response["speechEventType"].value not in (None, 0, "SPEECH_EVENT_UNSPECIFIED"):
        yield EVENT
    elif response.has("results", *_BOOKKEEPING) or _only_metadata(response):
        yield NO_RESULTS
    else:
        raise response.expected("`results`")


def _is_final(result: Node) -> bool | None:
    """A stream drops `isFinal` when it is false, and only some models then give `stability`."""
    return result["isFinal"].flag(default=False) if result.has("isFinal", "stability") else None


def _only_metadata(response: Node) -> bool:
    return len(response.values()) == bool(response["metadata"])


def _response(message: Node) -> Node:
    """What holds the list of results, inside any operation and batch."""
    _check_status(message)
    if message.has("name", "done", "response"):
        if not message["response"] and not message["done"].flag(default=False):
            raise message["done"].refusal("the operation is unfinished; poll until it is true")
        message = message["response"]
    if not message["results"] or message["results"].is_list:
        return message
    files = message["results"].values()
    if any(file.is_list for file in files):
        raise message["results"].expected("a list, or an object of audio files")
    if len(files) != 1:
        raise message["results"].refusal(f"the batch has {len(files)} audio files; send one")
    (file,) = files
    _check_status(file)
    if transcript := file["inlineResult"]["transcript"] or file["transcript"]:
        return transcript
    raise file.refusal("the transcript is not inline; send the file from Cloud Storage")


def _check_status(holder: Node) -> None:
    # Some serialisers write success as a status of code 0.
    error = holder["error"]
    if error and (isinstance(error.value, str) or error["code"].value or error["message"].value):
        raise error.failure()
