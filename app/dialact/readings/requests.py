"""Sorts a turn's clauses into its requests, following its self-corrections."""

from collections.abc import Sequence

from msgspec import Struct

from dialact.readings.evidence import ASKING, GIVING, ReadClause
from dialact.readings.excerpts import Stretch
from dialact.speech.clauses import REPLIES, Function

# The least topicality, in log odds, of a clause that is taken for a request of its own.
_REPLACING, _FURTHER = -1.0, -1.5
_LEAST_FURTHER = 0.3  # the tagger's probability that it is a further request
_SURELY_FURTHER = 0.9
_WEAK, _WEAK_BY, _WITHDRAWS = 0.8, 3.0, 0.15
_MOST_REQUESTS = 4


class Part(Struct):
    """Consecutive wanted words."""

    stretch: Stretch
    corrects: bool  # whether its values replace those that were given before it


class Request(Struct):
    asking: list[ReadClause]  # the clauses that carry its act; none if it only gives values
    clauses: list[ReadClause]  # those, and the ones that give its values
    parts: list[Part]

    def add(self, clause: ReadClause, *, corrects: bool = False) -> None:
        start, end = clause.stretch
        if self.parts and self.parts[-1].stretch[1] == start and not corrects:
            self.parts[-1].stretch = self.parts[-1].stretch[0], end
        else:
            self.parts.append(Part(clause.stretch, corrects))
        self.clauses.append(clause)
        if clause.function not in GIVING:
            self.asking.append(clause)

    @property
    def lead(self) -> ReadClause:
        """The clause that says most plainly what is wanted."""
        return max(self.asking, key=lambda clause: clause.topicality)


class Structure(Struct):
    """What a turn's clauses come to."""

    requests: list[Request]
    replies: list[ReadClause]
    unwanted: list[ReadClause]  # negated or hypothetical
    background: list[ReadClause]
    corrected: list[ReadClause]  # withdrawn, or the words that announce it
    doubtful: list[ReadClause]  # words of correction that nothing follows
    # The words that take back the last request with nothing in its place, or that break off.
    withdrawal: ReadClause | None = None
    unfinished: ReadClause | None = None


def _replaces(clause: ReadClause, before: Request) -> bool:
    """Whether a clause after "no, wait" is a new request, and not just a new value."""
    if clause.function in GIVING:
        return False
    if not before.asking:
        return clause.topicality > _REPLACING
    if before.asking[-1].function in (Function.WITHDRAWN, Function.UNFINISHED):
        return True
    return clause.topicality > _REPLACING and clause.act != before.lead.act


def _is_further(clause: ReadClause, before: Request) -> bool:
    return (
        clause.function not in GIVING
        and bool(before.asking)
        and clause.prob(Function.FURTHER_REQUEST) >= _LEAST_FURTHER
        and (
            min(clause.topicality, before.lead.topicality) > _FURTHER
            or clause.prob(Function.FURTHER_REQUEST) > _SURELY_FURTHER
        )
        and clause.act != before.lead.act
    )


def _promote(clauses: Sequence[ReadClause], *, prompted: bool) -> None:
    """A caller wants something, so if no clause asks or answers, the likeliest one asks."""
    functions = {clause.function for clause in clauses}
    if not functions.isdisjoint((*ASKING, Function.UNFINISHED)):
        return
    giving = [clause for clause in clauses if clause.function in GIVING]
    if giving and (prompted or all(clause.only_values for clause in giving)):
        return
    if not giving and not functions <= {Function.BACKGROUND, Function.ASIDE, Function.HELLO}:
        return
    if candidates := giving + [c for c in clauses if c.function is Function.BACKGROUND]:
        best = max(candidates, key=lambda clause: clause.prob(*ASKING, *GIVING))
        answers = prompted and best.prob(*GIVING) > best.prob(*ASKING)
        best.function = Function.ANSWER if answers else Function.REQUEST


def _demote(clauses: Sequence[ReadClause]) -> None:
    """Beside a plain request or answer, a doubtful one with no topic is background."""
    wanted = [
        clause for clause in clauses if clause.function in (Function.REQUEST, Function.ANSWER)
    ]
    for clause in wanted if len(wanted) > 1 else ():
        if (
            clause.function is Function.REQUEST
            and clause.prob(*ASKING, *GIVING) < _WEAK
            and any(
                other.prob(*ASKING, *GIVING) > clause.prob(*ASKING, *GIVING)
                and (
                    other.function is Function.ANSWER
                    or other.topicality > clause.topicality + _WEAK_BY
                )
                for other in wanted
            )
            and clause.topicality < 0
        ):
            clause.function = Function.BACKGROUND


def structure_of(clauses: Sequence[ReadClause], *, prompted: bool) -> Structure:
    _promote(clauses, prompted=prompted)
    _demote(clauses)
    found = Structure([], [], [], [], [], [])
    requests, edit = found.requests, None
    for clause in clauses:
        function = clause.function
        if function is Function.EDIT:
            edit = clause if requests else None
            found.corrected.append(clause)
        elif function in (*ASKING, *GIVING, Function.UNFINISHED):
            broke_off = found.unfinished is not None
            if requests and (edit or broke_off) and _replaces(clause, requests[-1]):
                found.corrected += requests.pop().clauses
                edit = None
                requests.append(Request([], [], []))
            elif not requests or (
                not edit and len(requests) < _MOST_REQUESTS and _is_further(clause, requests[-1])
            ):
                requests.append(Request([], [], []))
            requests[-1].add(clause, corrects=edit is not None)
            edit, found.unfinished = None, clause if function is Function.UNFINISHED else None
        elif function in REPLIES:
            found.replies.append(clause)
        elif function in (Function.NEGATED, Function.HYPOTHETICAL):
            found.unwanted.append(clause)
        elif function is Function.BACKGROUND:
            found.background.append(clause)
    # A last "or rather" or "I guess" takes nothing back, but the words before a withdrawal show it.
    if edit and requests[-1].clauses[-1].prob(Function.WITHDRAWN) >= _WITHDRAWS:
        found.withdrawal = edit
    elif edit:
        found.doubtful.append(edit)
    return found
