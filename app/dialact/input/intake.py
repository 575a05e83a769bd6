"""From a request to a turn: reads the scores and normalises the words."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from datetime import datetime

from dialact.acts import read_system_act
from dialact.errors import TooLargeError, TurnError
from dialact.input.request import (
    MAX_ARCS,
    MAX_CALLER_PHRASES,
    MAX_NBEST_CHARACTERS,
    MAX_SYSTEM_ACT_CHARACTERS,
    MAX_TEXT_CHARACTERS,
    MAX_WORD_CHARACTERS,
    CallerValue,
    Request,
    RequestContext,
    ScoredText,
    ScoredWord,
)
from dialact.input.tokens import TOKEN_WORDS, Words, words_of
from dialact.input.turn import (
    Bin,
    CallerValues,
    Context,
    Hypothesis,
    Turn,
    best_paths,
    rank_hypotheses,
)
from dialact.memo import Memo

# Most arcs of a real network are below this. They count as the empty word, unread.
NEGLIGIBLE_POSTERIOR = 1e-4
_LOG_NEGLIGIBLE = math.log(NEGLIGIBLE_POSTERIOR)
# Outside these bounds the best score of a network is no posterior, rounding allowed for.
_LEAST_BEST_POSTERIOR = 1e-3
_MOST_POSTERIOR = 1.01
RANK_DECAY = 0.5  # an unscored hypothesis weighs this much of the one before
_MOST_EXPANSION = 18  # of one character under NFKC (UAX #15)
# In a URL's query, the "+" of a time zone arrives as a space.
_LOST_PLUS = re.compile(r"(:[\d.]+) (?=\d\d)")
_NO_CONTEXT = Context()
_ONE_KIND = "give every entry `prob` or every entry `logprob`, and none both"


def turn_of(request: Request) -> Turn:
    """Check what a request's shape cannot, and make the turn."""
    network = None if request.cnet is None else _network(request.cnet)
    if request.text is not None:
        if request.nbest is not None:
            raise TurnError("send `text` or `nbest`, not both", field="nbest")
        check_length(request.text, MAX_TEXT_CHARACTERS, "text")
        hypotheses: tuple[Hypothesis, ...] = (
            Hypothesis(words_of(request.text), 1.0, request.text),
        )
    elif request.nbest:
        hypotheses = _hypotheses(request.nbest)
    elif network is not None or request.nbest is not None:
        hypotheses = best_paths(network or ())
    else:
        raise TurnError('send `text`, `nbest` or `cnet`; silence is {"text": ""}', field="text")
    context = _context(request.context) if request.context else _NO_CONTEXT
    confidence = request.confidence or None  # engines' 0 is "unset"
    return Turn(hypotheses, network, context, confidence, request.final)


def check_length(text: str, limit: int, field: str | None) -> None:
    """Refuse text that is past a limit as it is, or once normalised."""
    length = len(text)
    if length * _MOST_EXPANSION <= limit:
        return
    if length > limit:
        raise TooLargeError(f"send at most {limit} characters", field=field)
    if (length := expanded_length(text)) > limit:
        advice = f"send at most {limit} characters; Unicode normalisation makes these {length}"
        raise TooLargeError(advice, field=field)


def expanded_length(text: str) -> int:
    """At least the length of `text` once normalised, without the cost of normalising it."""
    if text.isascii():
        return len(text)
    counts = Counter(text).items()
    return sum([count * len(unicodedata.normalize("NFKC", each)) for each, count in counts])


def read_now(text: str, field: str) -> datetime:
    try:
        return datetime.fromisoformat(_LOST_PLUS.sub(r"\1+", text))
    except ValueError:
        advice = "expected an ISO 8601 date and time, such as 2027-01-14T15:45:00+01:00"
        raise TurnError(advice, field=field) from None


def _context(context: RequestContext) -> Context:
    check_length(context.system_act or "", MAX_SYSTEM_ACT_CHARACTERS, "context.system_act")
    try:
        system_act = read_system_act(context.system_act or "")
    except TurnError as error:
        raise TurnError(error.message, field="context.system_act") from None
    previous = None
    if context.previous_text is not None:
        check_length(context.previous_text, MAX_TEXT_CHARACTERS, "context.previous_text")
        previous = words_of(context.previous_text)
    return Context(
        system_act,
        previous,
        context.speaker_changed,
        context.duration,
        context.pause,
        None if context.now is None else read_now(context.now, "context.now"),
        _caller_values(context.values) if context.values else None,
    )


def _caller_values(by_slot: dict[str, list[str | CallerValue]]) -> CallerValues:
    phrases: list[str] = []
    slots: list[str] = []
    values: list[str] = []
    for slot, entries in by_slot.items():
        for entry in entries:
            if isinstance(entry, str):
                phrases.append(entry)
                values.append(entry)
            else:
                phrases += entry.value, *entry.synonyms
                values += [entry.value] * (1 + len(entry.synonyms))
        slots += [slot] * (len(phrases) - len(slots))
    if len(phrases) > MAX_CALLER_PHRASES:
        advice = f"send at most {MAX_CALLER_PHRASES} values and synonyms"
        raise TooLargeError(advice, field="context.values")
    return CallerValues(tuple(by_slot), phrases, slots, values)


def _hypotheses(nbest: Sequence[str | ScoredText]) -> tuple[Hypothesis, ...]:
    entries = [ScoredText(entry) if isinstance(entry, str) else entry for entry in nbest]
    whole = "".join([entry.text for entry in entries])
    if len(whole) * _MOST_EXPANSION > MAX_TEXT_CHARACTERS:
        check_length(whole, MAX_NBEST_CHARACTERS, "nbest")
        for rank, entry in enumerate(entries):
            check_length(entry.text, MAX_TEXT_CHARACTERS, f"nbest[{rank}]")
    probs = [entry.prob for entry in entries if entry.prob is not None]
    logprobs = [entry.logprob for entry in entries if entry.logprob is not None]
    if not probs and not logprobs:
        weights = [RANK_DECAY**rank for rank in range(len(entries))]
    elif (probs and logprobs) or len(probs or logprobs) < len(entries):
        raise TurnError(_ONE_KIND, field="nbest")
    elif logprobs:
        best = max(logprobs)
        weights = [math.exp(logprob - best) for logprob in logprobs]
    elif best := max(probs):
        weights = [prob / best for prob in probs]
    else:
        raise TurnError("every `prob` is 0; without scores, send plain strings", field="nbest")
    return rank_hypotheses(
        [(words_of(e.text), w, e.text) for e, w in zip(entries, weights, strict=True)]
    )


def _read_arc(word: str) -> Words:
    check_length(word, MAX_WORD_CHARACTERS, "cnet")
    return TOKEN_WORDS[word]


_ARC_WORDS = Memo(_read_arc)


def _network(cnet: list[list[ScoredWord]]) -> tuple[Bin, ...]:
    if sum(map(len, cnet)) > MAX_ARCS:
        raise TooLargeError(f"send at most {MAX_ARCS} arcs", field="cnet")
    first = next((arcs[0] for arcs in cnet if arcs), None)
    if first is None:
        return ()
    in_logs = first.prob is None
    least = _LOG_NEGLIGIBLE if in_logs else NEGLIGIBLE_POSTERIOR
    most = math.log(_MOST_POSTERIOR) if in_logs else _MOST_POSTERIOR
    bins: list[Bin] = []
    heard = False
    for position, arcs in enumerate(cnet):
        total = spoken = 0.0
        rivals: dict[Words, float] = {}
        for arc in arcs:
            score = arc.logprob if in_logs else arc.prob
            if score is None or (arc.prob if in_logs else arc.logprob) is not None:
                raise TurnError(_ONE_KIND, field=f"cnet[{position}]")
            if score < least:
                continue
            if score > most:
                raise _raw_likelihoods(f"cnet[{position}]")
            prob = math.exp(score) if in_logs else score
            total += prob
            if words := _ARC_WORDS[arc.word]:
                spoken += prob
                rivals[words] = rivals.get(words, 0.0) + prob
        if total >= _LEAST_BEST_POSTERIOR:
            heard = True
        if rivals:
            _append_bins(bins, rivals, spoken, total if total > 1.0 else 1.0)
    if not heard:
        raise _raw_likelihoods("cnet")
    return tuple(bins)


def _append_bins(bins: list[Bin], rivals: dict[Words, float], spoken: float, total: float) -> None:
    arcs = []
    for words, prob in rivals.items():
        if len(words) > 1:
            _spread_bins(bins, rivals, total)
            return
        arcs.append((prob / total, words[0]))
    arcs.sort(reverse=True)
    bins.append(Bin(arcs, 1.0 - spoken / total))


def _spread_bins(bins: list[Bin], rivals: dict[Words, float], total: float) -> None:
    """An arc of several words ("new york") spreads over as many bins."""
    columns: list[dict[Words, float]] = [{} for _ in range(max(map(len, rivals)))]
    for words, prob in rivals.items():
        for column, word in zip(columns, words, strict=False):
            column[word,] = column.get((word,), 0.0) + prob
    if len(bins) + len(columns) > MAX_ARCS:
        raise TooLargeError(f"send at most {MAX_ARCS} words", field="cnet")
    for column in columns:
        _append_bins(bins, column, min(sum(column.values()), total), total)


def _raw_likelihoods(field: str) -> TurnError:
    return TurnError(
        "these scores are not posteriors; normalise raw likelihoods within each bin", field=field
    )
