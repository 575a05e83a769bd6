"""Features of how an English utterance is built, which tell questions and unfinished sentences."""

from itertools import pairwise

from dialact.features.edges import END, LENGTHS, START, length_class, without_fillers
from dialact.features.hypotheses import weighted_hypotheses
from dialact.features.settings import FeatureSettings
from dialact.features.vocabulary import Tally
from dialact.input.tokens import Words
from dialact.input.turn import Turn
from dialact.memo import Memo

# Spelled as normalised, without apostrophes. Capitals keep a class apart from any word.
_MEMBERS = {
    "AUXILIARY": "am are arent can cant could couldnt did didnt do does doesnt dont had has hasnt "
    "have havent is isnt may might must shall should shouldnt was wasnt were werent will wont "
    "would wouldnt",
    "SUBJECT": "he i she they we",
    "SUBJECT+VERB": "hes id ill im its ive shes thats theres theyll theyre wed weve youd youll "
    "youre youve",
    "PRONOUN": "it there you",
    "OBJECT": "anybody anyone anything everything her him me somebody someone something them us",
    "DEMONSTRATIVE": "that these this those",
    "WH": "how hows what whats when where wheres which who whos why",
    "DETERMINER": "a an any each every his my our some the their your",
    "PREPOSITION": "about as at between by for from in into of on over than through to with",
    "CONJUNCTION": "although and because but cuz if or since so then unless whether",
    "ADVERB": "actually also basically even just kind maybe not only pretty probably really sort "
    "still very",
    "RESPONSE": "hmm huh mm-hmm no oh ok right sure uh-huh well yeah yep yes",
    "HESITATION": "eh er mmm uh um",
}
_CLASSES = {word: name for name, words in _MEMBERS.items() for word in words.split()}
_CUT = "CUT-"
_CLAUSE_OPENERS = frozenset({"SUBJECT", "SUBJECT+VERB", "CONJUNCTION", "WH"})
_ASIDES = frozenset({"RESPONSE", "HESITATION", "CONJUNCTION", _CUT})
_EDGE = 5  # how many words from either end have features of their own
_RECENT = 10


def _find_class(word: str) -> str:
    if word.endswith("-"):
        return _CUT
    ending = next((each for each in ("ing", "ed", "ly", "s") if word.endswith(each)), "")
    return _CLASSES.get(word) or f"*{ending}"


# A function word's class, or "*" and the ending of any other word.
class_of = Memo(_find_class).__getitem__


def outline(words: Words) -> list[str]:
    """The words, with all cut-off ones alike."""
    return [_CUT if word.endswith("-") else word for word in words]


def is_function_word(word: str) -> bool:
    return class_of(word).isupper()


def word_classes(turn: Turn, settings: FeatureSettings, tally: Tally) -> None:
    """N-grams of word classes, which run longer at the edges and there mix with words."""
    for hypothesis in weighted_hypotheses(turn, settings):
        words, prob = hypothesis.words, hypothesis.prob
        classes = (START, *[name for name in map(class_of, words) if name != "HESITATION"], END)
        tally.add_ngrams(classes, prob, settings.order)
        for size in range(settings.order + 1, min(_EDGE, len(classes)) + 1):
            tally.add(classes[:size], prob)
            tally.add(classes[-size:], prob)
        if len(words) > 1:
            opening = [*map(class_of, without_fillers(words)[:3])]
            tally.add(("opens", *opening[:2]), prob)
            tally.add(("opens", *opening), prob)
            tally.add(("starts", words[0], class_of(words[1])), prob)
            tally.add(("ends", words[-2], class_of(words[-1])), prob)
            tally.add(("ends", class_of(words[-2]), words[-1]), prob)


def margins(turn: Turn, settings: FeatureSettings, tally: Tally) -> None:
    """The words near either end: by the utterance's length, and with its asides left out."""
    for hypothesis in weighted_hypotheses(turn, settings):
        if not hypothesis.words:
            continue
        words, prob = outline(hypothesis.words), hypothesis.prob
        length, opening = length_class(hypothesis.words), without_fillers(hypothesis.words)
        tally.add((length, "starts", words[0]), prob)
        tally.add((length, "opens", opening[0]), prob)
        tally.add((length, "ends", words[-1]), prob)
        tally.add(("opens", *opening[:3]), prob)
        if len(words) < _EDGE:
            tally.add(("is", *words), prob)
        for word in words[2:_EDGE]:
            tally.add(("early", word), prob)
        for word in words[-_EDGE:-2]:
            tally.add(("late", word), prob)

        core = [word for word in hypothesis.words if class_of(word) not in _ASIDES]
        tally.add(("core", LENGTHS.band(len(core))), prob)
        if core:
            for size in (1, 2)[: len(core)]:
                tally.add(("core", "starts", *core[:size]), prob)
                tally.add(("core", "ends", *core[-size:]), prob)
        else:
            tally.add(("no core", "starts", words[0]), prob)
            tally.add(("no core", "ends", words[-1]), prob)


def fluency(turn: Turn, settings: FeatureSettings, tally: Tally) -> None:
    """Signs of breaking off: how lately a word was cut or a clause begun, and repetition."""
    for hypothesis in weighted_hypotheses(turn, settings):
        if not hypothesis.words:
            continue
        words, prob = hypothesis.words, hypothesis.prob
        recent = [*map(class_of, words[: -_RECENT - 1 : -1])]
        if _CUT in recent:
            tally.add(("cut", f"{recent.index(_CUT)} back"), prob)
        for back, name in enumerate(recent):
            if name in _CLAUSE_OPENERS:
                tally.add((name, f"{back} back"), prob)
                break
        if words[-1] in words[:-1]:
            tally.add(("repeats", "a word" if words[-1] != words[-2] else "the last word"), prob)
            if (words[-2], words[-1]) in pairwise(words[:-1]):
                tally.add(("repeats", "two words"), prob)
        for letters in (2, 3):
            tally.add((f"last {letters} letters", words[-1][-letters:]), prob)
