"""Settles what a mention means where it lies within a longer one."""

from bisect import bisect_left
from collections.abc import Collection, Iterator

from dialact.input.tokens import Words
from dialact.slots.sentence import Mentions
from dialact.slots.typed import TypedMatch
from dialact.slots.typed.meanings.days import Shifted, Weekday
from dialact.slots.typed.meanings.times import FromNow

_COUNTED_TYPES = ("number", "money", "digits")  # a fragment of one of these is another quantity


def dates_apart_from_times(matches: list[TypedMatch]) -> Iterator[TypedMatch]:
    """With a slot for each, "in 30 minutes" is only a time, and "tonight at 8" is two values."""
    days = [m for m in matches if m.type == "date" and isinstance(m.meaning, Shifted | Weekday)]
    starts, ends = {day.start: day.end for day in days}, {day.end: day.start for day in days}
    soon = {
        (m.start, m.end) for m in matches if isinstance(m.meaning, FromNow) and m.meaning.seconds
    }
    for match in matches:
        if match.type == "time" and not isinstance(match.meaning, FromNow):
            if (
                starts.get(match.start, match.end) < match.end
                or ends.get(match.end, 0) > match.start
            ):
                continue
        elif match.type == "date" and (match.start, match.end) in soon:
            continue
        yield match


def mark_fragments(mentions: Mentions) -> None:
    """A list does not propose a part of a longer value: "blue" of "navy blue"."""
    wholes = [place for place, each in mentions.items() if place[1] - place[0] > 1 and each.exact]
    places = sorted(mentions) if wholes else []
    for start, end in wholes:
        whole = mentions[start, end]
        counted = whole.typed and not whole.typed.keys().isdisjoint(_COUNTED_TYPES)
        for place in places[bisect_left(places, (start, 0)) : bisect_left(places, (end, 0))]:
            if place[1] <= end and (part := mentions[place]) is not whole:
                # Overlapping matches of one pattern are alternatives, so neither is a fragment of
                # the other.
                rivals = any(
                    whole.typed[k].type == "pattern" for k in part.typed if k in whole.typed
                )
                part.nested |= bool(whole.typed and (counted or part.typed)) and not rivals
                if not whole.listed.keys().isdisjoint(part.listed):
                    part.shadowed = part.shadowed or part.listed
                    part.listed = {s: v for s, v in part.listed.items() if s not in whole.listed}


def free_stays(mentions: Mentions, words: Words, leads: Collection[str]) -> None:
    """In "a car for three days from Friday", the parts are no fragments of one later date."""
    ends = {start: end for (start, end), each in mentions.items() if "duration" in each.typed}
    for (start, end), whole in mentions.items():
        if "date" in whole.typed and start and start in ends and words[start - 1] in leads:
            day = mentions.get((ends[start] + 1, end))
            if day and "date" in day.typed:
                day.nested = mentions[start, ends[start]].nested = False
                whole.nested = True
