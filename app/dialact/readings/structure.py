"""Sorts a turn's clauses into its requests, following its self-corrections."""

from collections.abc import Sequence

from msgspec import Struct

from dialact.readings.evidence import ASKING, GIVING, OWN_TOPIC, ReadClause, chance
from dialact.readings.excerpts import Stretch
from dialact.speech.clauses import REPLIES, Function

_MOST_REQUESTS = 4
_TOPICAL = -1.5  # the least topicality of a clause that may be a request of its own
# A clause can be a further request if the tagger gives that at least the first probability. From
# the second on, it needs only _BARELY_TOPICAL in place of _TOPICAL.
_LEAST_FURTHER, _SURELY_FURTHER = 0.5, 0.9
_BARELY_TOPICAL = -3.0
_FRAGMENT = 3  # so few words, such as "and a child", add to a request and tell no story
_DOUBTFUL = 0.8  # a clause that is less surely wanted than this may be background after all


class Part(Struct):
    """Wanted words that are read together, as nothing but asides stands between them."""

    stretches: list[Stretch]
    corrects: bool  # whether its values replace those that were given before it


class SpokenRequest(Struct):
    """One thing that the caller wants. For a bare answer to a prompt, `asking` is empty."""

    asking: list[ReadClause] = []  # the clauses that carry its act
    clauses: list[ReadClause] = []  # those, and the ones that give its values
    parts: list[Part] = []

    def add(self, clause: ReadClause, *, continues: bool, corrects: bool) -> None:
        if self.parts and continues:
            self.parts[-1].stretches.append(clause.stretch)
        else:
            self.parts.append(Part([clause.stretch], corrects))
        self.clauses.append(clause)
        if clause.function not in GIVING:
            self.asking.append(clause)

    @property
    def lead(self) -> ReadClause:
        """The clause that says most plainly what is wanted."""
        return max(self.asking, key=lambda clause: clause.topicality)


class Structure(Struct):
    """A turn's clauses, sorted by what they do."""

    requests: list[SpokenRequest] = []
    replies: list[ReadClause] = []
    unwanted: list[ReadClause] = []  # negated or hypothetical
    background: list[ReadClause] = []
    asides: list[ReadClause] = []
    corrected: list[ReadClause] = []  # replaced requests, and the words that announce a correction
    last_edit: ReadClause | None = None  # such words, if nothing wanted follows them
    unfinished: ReadClause | None = None  # the last wanted clause, if it breaks off


def _replaces(clause: ReadClause, before: SpokenRequest) -> bool:
    """Whether a clause after "no, wait" is a new request, and not just a new value."""
    if clause.function in GIVING:
        return False
    if before.clauses[-1].function in (Function.WITHDRAWN, Function.UNFINISHED):
        return True
    return clause.topicality > _TOPICAL and not (before.asking and clause.act == before.lead.act)


def _is_further(clause: ReadClause, before: SpokenRequest) -> bool:
    further = clause.prob(Function.FURTHER_REQUEST)
    if clause.function in GIVING or not before.asking or further < _LEAST_FURTHER:
        return False
    least = _TOPICAL if further < _SURELY_FURTHER else _BARELY_TOPICAL
    topical = min(clause.topicality, before.lead.topicality) > least
    return topical and clause.act != before.lead.act


def _promote(clauses: Sequence[ReadClause], *, prompted: bool) -> None:
    """If no clause is a request or an answer, make the likeliest one so: callers want something."""
    functions = {clause.function for clause in clauses}
    giving = [clause for clause in clauses if clause.function in GIVING]
    if not functions.isdisjoint((*ASKING, Function.UNFINISHED)):
        return
    if giving and (prompted or all(c.only_values and c.topicality < OWN_TOPIC for c in giving)):
        return
    if not giving and not functions <= {Function.BACKGROUND, Function.ASIDE, Function.HELLO}:
        return
    if candidates := giving + [c for c in clauses if c.function is Function.BACKGROUND]:
        best = max(candidates, key=lambda clause: clause.wanted * chance(clause.topicality))
        answers = prompted and best.prob(*GIVING) > best.prob(*ASKING)
        best.function = Function.ANSWER if answers else Function.REQUEST


def _demote(clauses: Sequence[ReadClause]) -> None:
    """Treat a doubtful, off-topic request as background, if a request or an answer is surer."""
    wanted = [c for c in clauses if c.function in (Function.REQUEST, Function.ANSWER)]
    surest = max((clause.wanted for clause in wanted), default=0.0)
    for clause in wanted:
        doubtful = clause.function is Function.REQUEST and clause.wanted < min(surest, _DOUBTFUL)
        off_topic = doubtful and len(clause.words) > _FRAGMENT and clause.topicality < _TOPICAL
        if off_topic and not clause.only_values:
            clause.function = Function.BACKGROUND


def _keep_introductions(clauses: Sequence[ReadClause]) -> None:
    """Callers say who they are in passing, and that is a part of their request."""
    if any(clause.function in ASKING for clause in clauses):
        for clause in clauses:
            if clause.function in (Function.BACKGROUND, Function.HELLO) and clause.names_its_slot():
                clause.settle(Function.DETAIL)


def structure_of(clauses: Sequence[ReadClause], *, prompted: bool) -> Structure:
    _promote(clauses, prompted=prompted)
    _demote(clauses)
    _keep_introductions(clauses)
    found, continues = Structure(), False
    for clause in clauses:
        function = clause.function
        if function in (*ASKING, *GIVING, Function.UNFINISHED):
            _add_wanted(found, clause, continues=continues)
        elif function is Function.EDIT:
            found.last_edit = clause if found.requests else None
            found.corrected.append(clause)
        elif function in REPLIES:
            found.replies.append(clause)
        elif function in (Function.NEGATED, Function.HYPOTHETICAL):
            found.unwanted.append(clause)
        elif function is Function.BACKGROUND:
            found.background.append(clause)
        else:
            found.asides.append(clause)
        if function not in (Function.ASIDE, Function.STALL):
            continues = function in (*ASKING, *GIVING, Function.UNFINISHED)
    return found


def _add_wanted(found: Structure, clause: ReadClause, *, continues: bool) -> None:
    requests, corrects = found.requests, found.last_edit is not None
    if requests and (corrects or found.unfinished) and _replaces(clause, requests[-1]):
        found.corrected += requests.pop().clauses
        requests.append(SpokenRequest())
    elif not requests or (
        not corrects and len(requests) < _MOST_REQUESTS and _is_further(clause, requests[-1])
    ):
        requests.append(SpokenRequest())
    requests[-1].add(clause, continues=continues, corrects=corrects)
    found.last_edit = None
    found.unfinished = clause if clause.function is Function.UNFINISHED else None
