"""Which English words sound alike, by the bundled pronunciation table."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import combinations

from dialact.features.phones import PHONE_BY_LETTER, TABLE
from dialact.input.tokens import Words

Sound = str  # one letter for each phone, as in the table

# Phones that differ in one respect, such as voicing, place or a vowel's height.
_NEAR = (
    "P B|T D|K G|F V|S Z|TH DH|SH ZH|CH JH|P T K|B D G|F TH S|V DH Z|S SH|SH CH|T CH|D JH|B V|D DH"
    "|T TH|P F|M N NG|L R W|R ER|IY IH|IH EH|EH AE|EY EH|EY IY|AA AO|AA AH|AE AA|AH IH|AH EH|AH UH"
    "|AH ER|UH UW|OW AO|OW UW|AW AA|AW OW|AY AA|AY EY|AY OY"
)
_LETTER = {phone: letter for letter, phone in PHONE_BY_LETTER.items()}
_VOWELS = frozenset(letter for phone, letter in _LETTER.items() if phone[0] in "AEIOU")
_CLOSE = {
    letter: sorted(
        {_LETTER[p] for near in _NEAR.split("|") if phone in near.split() for p in near.split()}
        - {letter}
    )
    for phone, letter in _LETTER.items()
}
_FAINT = tuple(_LETTER[phone] for phone in (*"TDPKSZNLRV", "HH", "AH"))  # easily lost or gained
# What each change costs, where a phone that is nothing like another costs 1.
_NEAR_COST, _FAINT_COST, _GAP_COST, _SAME_CLASS_COST = 0.4, 0.5, 0.8, 0.8
_SPLIT_COST = 0.3
_RARE_COST = 0.3  # of a word with no inflections
_DEAREST = 0.65
_ENDINGS = ("s", "ed", "d", "ing", "er", "ly", "es")
_LONGEST = 24  # phones; nothing longer is taken for something else


@cache
def _table() -> tuple[dict[str, Sound], dict[Sound, list[str]]]:
    fields = TABLE.read_text(encoding="utf-8").split()
    sounds = dict(zip(fields[::2], fields[1::2], strict=True))
    words: dict[Sound, list[str]] = {}
    for word, sound in sounds.items():
        words.setdefault(sound, []).append(word)
    return sounds, words


@cache
def rare_words() -> list[str]:
    """Words that show no sign of everyday use. Most are names."""
    sounds = _table()[0]
    return [
        w
        for w in list(sounds)[::7]
        if len(w) > 3 and w.isalpha() and _rarity(w) == _RARE_COST and not w.endswith(_ENDINGS)
    ]


def sound_of(words: Words) -> Sound | None:
    """None if a word is not in the table."""
    sounds = [_table()[0].get(word, "") for word in words]
    return "".join(sounds) if all(sounds) else None


@lru_cache(maxsize=100_000)
def _rarity(word: str) -> float:
    """The table is mostly surnames. An everyday word shows itself by its inflections."""
    sounds = _table()[0]
    stems = (word, word.removesuffix("e"), word + word[-1])
    forms = sum(any(stem + ending in sounds for stem in stems) for ending in _ENDINGS)
    return _RARE_COST * max(0.0, 1 - forms / 4)


def _changes(sound: Sound) -> Iterator[tuple[Sound, float]]:
    """The sound itself, and those one small change away."""
    yield sound, 0.0
    for place, phone in enumerate(sound):
        before, after = sound[:place], sound[place + 1 :]
        yield from ((before + other + after, _NEAR_COST) for other in _CLOSE[phone])
        if phone in _FAINT:
            yield before + after, _FAINT_COST
    for phone in _FAINT:
        yield sound + phone, _FAINT_COST


@lru_cache(maxsize=50_000)
def alike(phrase: Words) -> list[tuple[float, Words]]:
    """One or two of the table's words that sound like the phrase, with costs, cheapest first."""
    sound, words = sound_of(phrase), _table()[1]
    if not sound or len(sound) > _LONGEST:
        return []
    found: dict[Words, float] = {}

    def offer(heard: Words, cost: float) -> None:
        if (total := cost + sum(map(_rarity, heard))) < found.get(heard, _DEAREST):
            found[heard] = total

    for changed, cost in _changes(sound):
        for word in words.get(changed, ()):
            offer((word,), cost)
        for cut in range(2, len(changed) - 1):
            if changed[:cut] in words and changed[cut:] in words:
                halves = (words[changed[:cut]], words[changed[cut:]])
                offer(tuple(min(each, key=_rarity) for each in halves), cost + _SPLIT_COST)
    found.pop(phrase, None)
    return sorted((cost, heard) for heard, cost in found.items())


def sound_alikes(phrase: Words, most: int) -> list[Words]:
    """The likeliest mishearings of a phrase, in which one word or one pair of words changes."""
    found = sorted(
        (cost, (*phrase[:start], *heard, *phrase[start + size :]))
        for size in (1, 2)
        for start in range(len(phrase) - size + 1)
        for cost, heard in alike(phrase[start : start + size])[:most]
    )
    return list(dict.fromkeys(heard for _, heard in found))[:most]


def _swap_cost(one: str, other: str) -> float:
    if one == other:
        return 0.0
    if other in _CLOSE[one]:
        return _NEAR_COST
    return _SAME_CLASS_COST if (one in _VOWELS) == (other in _VOWELS) else 1.5


def distance(one: Sound, other: Sound) -> float:
    """The cost of the cheapest changes that turn one sound into the other."""
    gaps = [_FAINT_COST if phone in _FAINT else _GAP_COST for phone in other]
    row = [sum(gaps[:end]) for end in range(len(other) + 1)]
    for phone in one:
        gap = _FAINT_COST if phone in _FAINT else _GAP_COST
        above, row = row, [row[0] + gap]
        for place, heard in enumerate(other):
            swapped = above[place] + _swap_cost(phone, heard)
            row.append(min(swapped, above[place + 1] + gap, row[-1] + gaps[place]))
    return row[-1]


class Vocabulary:
    """Finds the words of a set that are up to two phones from a sound, by symmetric deletion."""

    def __init__(self, words: Iterable[str]) -> None:
        self._sounds = {word: sound for word in words if (sound := sound_of((word,)))}
        self._by_remnant: defaultdict[Sound, list[str]] = defaultdict(list)
        for word, sound in self._sounds.items():
            for remnant in _remnants(sound):
                self._by_remnant[remnant].append(word)

    def near(self, phrase: Words, most: int) -> list[tuple[float, str]]:
        """Of the `most` first words that share each remnant, so the set's order is a priority."""
        sound = sound_of(phrase) or ""
        found = {w for part in _remnants(sound) for w in self._by_remnant.get(part, ())[:most]}
        return sorted((distance(sound, self._sounds[w]), w) for w in found if (w,) != phrase)


def _remnants(sound: Sound) -> set[Sound]:
    if not 0 < len(sound) <= _LONGEST:
        return set()
    lengths = range(max(len(sound) - 2, 1), len(sound) + 1)
    return {"".join(kept) for length in lengths for kept in combinations(sound, length)}
