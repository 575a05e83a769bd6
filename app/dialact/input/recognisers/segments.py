"""Consecutive stretches of audio, each with its rival transcripts, joined into one request."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, pairwise
from typing import Any, NamedTuple

from dialact.errors import TurnError
from dialact.input.intake import RANK_DECAY, check_length
from dialact.input.recognisers.node import Node
from dialact.input.request import MAX_NBEST_CHARACTERS
from dialact.input.tokens import words_of
from dialact.input.turn import Bin, best_paths, rank_hypotheses

Rivals = Sequence[tuple[str, float]]  # transcripts with weights on any common scale
Network = list[list[dict[str, Any]]]

# Against a first transcript of any confidence, unscored rivals keep at least these odds.
_LEAST_ODDS = 0.05


class Segment(NamedTuple):
    rivals: Rivals
    final: bool | None = True  # None is unsaid: interim in a stream, and otherwise final
    channel: str = ""
    network: Network | None = None
    confidence: float | None = None  # in the first rival; 0 is unset

    @property
    def has_words(self) -> bool:
        return any(words_of(text) for text, _ in self.rivals)


# Neither has a transcript, so neither replaces an interim result.
NO_RESULTS = Segment(())
EVENT = Segment((), final=False)


def ranked(alternatives: Iterable[tuple[str, float | None]]) -> Segment:
    """Weigh transcripts that come best first, each with a confidence from 0 to 1 or none.

    Confidences are no distribution over the list, and the engine's order overrules them. So
    weights fall with rank, and a confidence can only lower a rival further. Zero means unset.
    """
    (best, first), *rest = list(alternatives) or [("", None)]
    rivals = [(best, 1.0)]
    for rank, (text, confidence) in enumerate(rest, 1):
        if not first:
            odds = 1.0
        elif confidence:
            odds = confidence / first
        else:
            odds = max((1 - first) / first, _LEAST_ODDS)
        rivals.append((text, min(odds, 1.0) * RANK_DECAY**rank))
    return Segment(rivals, confidence=first)


def ranked_transcripts(alternatives: Node) -> Segment:
    """Weigh a list of `transcript` and `confidence`, the shape that several engines share."""
    return ranked(
        (each["transcript"].text(""), each["confidence"].confidence()) for each in alternatives
    )


def least_confidence(scores: Iterable[float | None]) -> float | None:
    """Speech is as doubtful as its most doubtful part. A product would punish mere length."""
    return min(filter(None, scores), default=None)


def blanked(pattern: re.Pattern[str], text: str) -> str:
    """`text` without the pattern's matches, and with all else at the same offset."""
    return pattern.sub(lambda match: " " * len(match[0]), text)


def join_messages(read: Callable[[Node], Iterable[Segment]], payload: object) -> dict[str, Any]:
    """The request for one message or a list of them, whose segments `read` finds."""
    root = Node(payload)
    messages: list[list[Segment]] = []
    for message in root if root.is_list else [root]:
        if not message:
            raise message.expected("an object")
        messages.append(list(read(message)))
    transcripts = [text for each in chain.from_iterable(messages) for text, _ in each.rivals]
    check_length("".join(transcripts), MAX_NBEST_CHARACTERS, None)
    current, final = _current_segments(messages)
    spoken = _one_channel([segment for segment in current if segment.has_words])
    request: dict[str, Any] = {
        "nbest": [{"text": text, "prob": weight} for text, weight in _join_rivals(spoken)],
        "confidence": least_confidence(segment.confidence for segment in spoken),
        "final": final,
    }
    # A network with a segment missing would deny that those words were said.
    if spoken and all(segment.network for segment in spoken):
        request["cnet"] = [bin_ for segment in spoken for bin_ in segment.network or ()]
    return request


def _current_segments(messages: list[list[Segment]]) -> tuple[list[Segment], bool]:
    """The segments that no later one has replaced, and whether the turn is finished."""
    segments = list(chain.from_iterable(messages))
    streamed = any(each.final is False or (each.final and each.rivals) for each in segments)
    finals: list[Segment] = []
    # By channel, and then by message: the interim segments since the channel's last final one.
    interim: dict[str, dict[int, list[Segment]]] = {}
    for position, message in enumerate(messages):
        for segment in message:
            if segment.final or (segment.final is None and not streamed):
                finals.append(segment)
                if segment.rivals:
                    interim.pop(segment.channel, None)
                    interim.pop("", None)  # an interim result may leave its channel unsaid
            elif segment.rivals:
                interim.setdefault(segment.channel, {}).setdefault(position, []).append(segment)
    if segments and not finals and not interim:
        raise TurnError("this is a stream's event with no transcript; send the stream's results")

    # A stream goes on sending empty interim results after the caller has finished.
    pending = [each for track in interim.values() for parts in track.values() for each in parts]
    if not pending or (
        any(each.rivals for each in finals) and not any(each.has_words for each in pending)
    ):
        return finals, True
    # The interim segments of one message are consecutive, and replace those of earlier messages.
    latest = [each for track in interim.values() for each in track[max(track)]]
    speaking = next((each.channel for each in reversed(finals) if each.has_words), "")
    return finals + [each._replace(channel=each.channel or speaking) for each in latest], False


def _one_channel(spoken: list[Segment]) -> list[Segment]:
    channels: dict[str, list[Segment]] = {}
    for segment in spoken:
        channels.setdefault(segment.channel, []).append(segment)
    # One microphone recorded in stereo says the same thing twice.
    said = {words_of(" ".join(each.rivals[0][0] for each in track)) for track in channels.values()}
    if len(said) > 1:
        raise TurnError(
            f"{len(channels)} audio channels hold different speech; send only the user's channel"
        )
    return next(iter(channels.values()), [])


def _join_rivals(segments: list[Segment]) -> Rivals:
    """The likeliest ways to take one rival from each segment, in time linear in their number."""
    if len(segments) == 1:
        return segments[0].rivals
    # The segments form a confusion network whose "words" are whole transcripts.
    bins = []
    for segment in segments:
        distinct = rank_hypotheses(
            [(words_of(text), weight, text) for text, weight in segment.rivals]
        )
        bins.append(Bin([(each.prob, each.text) for each in distinct], 0.0))
    return [(_concatenate(path.words), path.prob) for path in best_paths(tuple(bins))]


def _concatenate(transcripts: Sequence[str]) -> str:
    """Adds a space only where the engine gave none, so that offsets fit its own whole text."""
    pieces = list(transcripts[:1])
    for before, after in pairwise(transcripts):
        pieces.append(after if before[-1].isspace() or after[0].isspace() else f" {after}")
    return "".join(pieces)
