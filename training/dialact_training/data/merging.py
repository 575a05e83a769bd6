"""Several sources as one data set."""

import logging
from collections import defaultdict
from collections.abc import Sequence

from dialact.rasa_settings import RasaSettings
from dialact.slots.kinds import PatternKind, SlotKind
from dialact_training.data.dataset import Dataset, Ontology

_log = logging.getLogger("dialact_training")


def common_kind(slot: str, kinds: Sequence[SlotKind]) -> SlotKind:
    """The kind that takes every value of each of `kinds`."""
    distinct = list(dict.fromkeys(kinds))
    patterns = [kind.pattern for kind in distinct if isinstance(kind, PatternKind)]
    if len(patterns) == len(distinct):
        return PatternKind("|".join(patterns))
    if len(distinct) > 1:
        names = " and ".join(kind if isinstance(kind, str) else "a pattern" for kind in distinct)
        _log.warning("the slot %r is given as %s, so it takes any words", slot, names)
        return "text"
    return distinct[0]


def merged(parts: Sequence[Dataset]) -> Dataset:
    """Examples stay as they are, so the values of a source of acts alone stay unlabelled."""
    if len(parts) == 1:
        return parts[0]
    ontology: Ontology = {}
    kinds = defaultdict(list)
    for part in parts:
        for slot, values in part.ontology.items():
            known = ontology.setdefault(slot, {})
            for value, synonyms in values.items():
                known[value] = tuple(dict.fromkeys((*known.get(value, ()), *synonyms)))
        for slot, kind in part.kinds.items():
            kinds[slot].append(kind)
    language, region = _common_language(parts)
    settings = next((part.rasa for part in parts if part.rasa != RasaSettings()), RasaSettings())
    return Dataset(
        train=[example for part in parts for example in part.train],
        dev=[example for part in parts for example in part.dev],
        ontology=ontology,
        credit=" ".join(dict.fromkeys(part.credit for part in parts if part.credit)),
        kinds={slot: common_kind(slot, stated) for slot, stated in kinds.items()},
        unlabelled=[turn for part in parts for turn in part.unlabelled],
        language=language,
        region=region,
        rasa=settings,
    )


def _common_language(parts: Sequence[Dataset]) -> tuple[str | None, str | None]:
    """The language and region that the sources state, where they agree."""
    languages = sorted({part.language for part in parts if part.language})
    regions = {part.region for part in parts if part.region}
    if len(languages) > 1:
        _log.warning("the sources are in %s; choose with --language", " and ".join(languages))
        return None, None
    return next(iter(languages), None), regions.pop() if len(regions) == 1 else None


def note_near_names(data: Dataset) -> None:
    """Name the labels and slots that are kept apart, though they differ only in case."""
    slots = {span.slot for example in data.train for span in example.spans or ()}
    for what, meaning, names in ("labels", "acts", data.acts), ("slots", "slots", sorted(slots)):
        spellings: dict[str, str] = {}
        for name in names:
            if (other := spellings.setdefault(name.casefold(), name)) != name:
                _log.warning(
                    "the %s %r and %r differ only in case, and are two %s",
                    what,
                    other,
                    name,
                    meaning,
                )
