"""Why a turn was picked, in words for the person who will check it."""

from collections.abc import Iterator

import msgspec

from dialact.classifier import Classifier
from dialact.input.intake import turn_of
from dialact.input.request import Request
from dialact.result import Result
from dialact_training.data.readers.review import Suggestion
from dialact_training.traffic.selection import Pick

_SURE = 0.8
_SHOWN_WORDS = 5


def explain_pick(classifier: Classifier, pick: Pick, *, taught: bool) -> Suggestion:
    request = msgspec.json.decode(pick.candidate.request, type=Request)
    result = classifier.classify_turn(turn_of(request))
    reasons = list(_doubts(result))
    if unknown := list(dict.fromkeys(classifier.unknown_words(result.text.split()))):
        reasons.append(f"new words: {' '.join(unknown[:_SHOWN_WORDS])}")
    if pick.rival:
        judge = "the teacher finds it like" if taught else "its words are like"
        reasons.append(f"{judge} turns read as {pick.rival}")
    why = "; ".join(reasons) or ("frequent" if pick.times > 1 else "unlike the other picks")
    return Suggestion(request, result, why, pick.times)


def _doubts(result: Result) -> Iterator[str]:
    if not result.accepted:
        yield "refused"
    whole = result.parses[0].prob if result.parses else None
    if result.confidence is not None and result.confidence < _SURE:
        best = (f"{each.act} {each.prob or 0:.0%}" for each in result.ranking[:2])
        yield f"unsure: {' or '.join(best)}"
    elif whole is not None and whole < _SURE:
        yield f"unsure of the values: {whole:.0%}"
