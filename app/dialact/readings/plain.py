"""Tells whether a turn is one plain request, so that it need not be cut into clauses."""

from dialact.acts import DENY
from dialact.input.turn import Turn
from dialact.readings.bot import Bot
from dialact.readings.evidence import mentions
from dialact.readings.excerpts import Excerpts
from dialact.scorers import Scores
from dialact.speech import Speech
from dialact.speech.clauses import Function, prompt_mark

_SURE_VALUE, _SURE_ACT = 0.8, 0.9
_LONGEST_FAREWELL = 8  # words
_WELL_HEARD = 0.6  # below this probability, a hypothesis's cues are mostly misheard words


def is_plain(turn: Turn, whole: Scores, bot: Bot) -> bool:
    """Whether the whole turn's reading stands: it has no cue that the bot cannot explain."""
    words, speech, cues = turn.words, bot.speech, bot.speech.cues
    if (speech.from_corpus or speech.guards_only_values) and any(
        item.act == DENY for item in mentions(whole)
    ):
        return True  # the model has read the negation itself
    if speech.guards_only_values:
        wanted = [item for item in mentions(whole) if item.act != DENY] if cues.weigh(words) else []
        inside = Excerpts(turn).positions(wanted) if wanted else []
        return cues.weigh_untaught(words[: max(inside, default=0)], (), inside) < 1
    if _is_misheard(turn, speech) and speech.negation.negators.isdisjoint(words):
        return True
    if speech.replies and _may_be_reply(turn, whole) and _is_reply(turn, bot):
        return False
    may_lack_topic = speech.replies or (bot.slot_scorer and not speech.from_corpus)
    if may_lack_topic and (whole.out_of_scope or 0) > 0:
        return False  # it may be a reply, or a value that nobody asked for
    if whole.problem and sum([item.slot == whole.problem.slot for item in whole.items]) > 1:
        return False  # one value may correct another
    if cues.weigh(words) < 1:
        return True
    taught = speech.taught.get(bot.act(whole), ())
    if cues.weigh_untaught(words, taught, ()) < 1:
        return True
    # The words of a value, such as a song's title, are no cues.
    titles = [i for i in mentions(whole) if (i.prob or 0) >= _SURE_VALUE and " " in (i.text or "")]
    return bool(titles) and cues.weigh_untaught(words, taught, Excerpts(turn).positions(titles)) < 1


def _may_be_reply(turn: Turn, whole: Scores) -> bool:
    """Whether it is a text of several words, with no values, that the model is unsure of."""
    is_text = turn.kind == "text" and len(turn.words) > 1
    return is_text and whole.certainty < _SURE_ACT and not mentions(whole)


def _is_reply(turn: Turn, bot: Bot) -> bool:
    """Whether it plainly says yes or no, or else nothing but thanks and goodbye."""
    if bot.yes_or_no(turn.words):
        return True
    if len(turn.words) > _LONGEST_FAREWELL:
        return False
    clauses = bot.speech.tagger.clauses(turn.hypotheses[0], prompt_mark(turn.context.system_act))
    return all(c.probs[Function.BYE] + c.probs[Function.THANKYOU] > _SURE_ACT for c in clauses)


def _is_misheard(turn: Turn, speech: Speech) -> bool:
    """Whether the best hypothesis is too doubtful to be cut into clauses.

    A model of a corpus has learned to weigh rivals. Any other counts those that are much like the
    best as support for it, since they have the same clauses.
    """
    best = turn.hypotheses[0]
    if speech.from_corpus or best.prob >= _WELL_HEARD:
        return best.prob < _WELL_HEARD
    words = set(best.words)
    alike = [h.prob for h in turn.hypotheses if 2 * len(words.intersection(h.words)) >= len(words)]
    return sum(alike) < _WELL_HEARD / 2
