"""Has a language model write training examples. docs/writing.md is the manual.

recipe -> bot -> tasks -> endpoint (or journal) -> lines -> checks -> CSV file
"""

import logging
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from dialact.acts import NULL
from dialact.errors import DataError
from dialact.files import check_writable
from dialact_training.data.readers.labels import MODEL_WRITTEN, SOURCE
from dialact_training.recipe import Recipe
from dialact_training.spreadsheet import write_sheet
from dialact_training.writing.bot import Bot, read_bot
from dialact_training.writing.checks import Checked, Draft, check
from dialact_training.writing.endpoint import KEY_VARIABLE, Endpoint, EndpointError
from dialact_training.writing.journal import Journal
from dialact_training.writing.lines import Line, read_lines
from dialact_training.writing.tasks import NEGATED, Task, overview, tasks_for

__all__ = ["Checked", "Endpoint", "EndpointError", "write_examples"]

_HOPELESS_AFTER = 3  # tasks without a sentence, before any has had one

_log = logging.getLogger("dialact_training")


def write_examples(recipe: Recipe, output: Path, endpoint: Endpoint, count: int) -> Checked:
    """Ask for `count` sentences an intent, and write those that pass the checks to `output`."""
    if output.suffix.lower() != ".csv":
        raise DataError(f"the output is a CSV file, so end its name in .csv, unlike {output}")
    check_writable(output)
    journal = Journal(output)
    journal.check_output_is_unedited()
    # A recipe may name the output among its data, before it exists.
    sources = tuple(each for each in recipe.sources if Path(each).resolve() != output.resolve())
    bot = read_bot(replace(recipe, data=sources))
    if not (bot.intents or bot.answers):
        raise DataError("there is no act to write for; give a few examples of your own for each")
    tasks = tasks_for(bot, count)
    _announce(bot, tasks, endpoint)
    try:
        checked = check(bot, _Writer(endpoint, journal, overview(bot)).drafts(tasks))
    except (EndpointError, KeyboardInterrupt):
        if journal.path.exists():
            _log.info("The replies so far are kept. Run the same command again to go on.")
        raise
    sizes = Counter(row.label.act for row in checked.rows)
    if sizes.keys() <= {NULL}:  # `null` rows alone would teach the bot to refuse its callers
        raise EndpointError(_nothing_usable(endpoint, checked))
    if short := [f"{act} ({sizes[act]})" for act, _ in bot.intents if 2 * sizes[act] < count]:
        _log.warning("these intents got under half of their sentences: %s", ", ".join(short))
    journal.check_output_is_unedited()  # the requests may have taken many minutes
    rows = ((row.marked, *row.label, MODEL_WRITTEN) for row in checked.rows)
    write_sheet(output, ("text", "intent", "system_act", SOURCE), rows)
    journal.note_output()
    return checked


def _announce(bot: Bot, tasks: list[Task], endpoint: Endpoint) -> None:
    if not bot.about:
        _log.warning('a recipe with `about = "..."` would tell the model what the bot is for')
    sent = ["the recipe's `about`"] if bot.about else []
    sent += ["your acts with a sample of their examples"]
    sent += ["your slots with their listed values"] if bot.slots else []
    sent += [f"the key in {KEY_VARIABLE}"] if endpoint.has_key else []
    _log.info(
        "Sending to %r at %s, in about %d requests: %s. Long numbers and e-mail addresses are "
        "replaced by made-up ones; names and all other words go as they are.",
        *(endpoint.model, endpoint.address, len(tasks), "; ".join(sent)),
    )


def _nothing_usable(endpoint: Endpoint, checked: Checked) -> str:
    faults = Counter(fault for _, fault in checked.dropped).most_common()
    dropped = "".join(f"; dropped {count}: {fault}" for fault, count in faults)
    return f"{endpoint.model!r} wrote no usable sentence for any act{dropped}; try a larger model"


class _Writer:
    def __init__(self, endpoint: Endpoint, journal: Journal, system: str) -> None:
        self._endpoint, self._journal, self._system = endpoint, journal, system

    def drafts(self, tasks: list[Task]) -> Iterator[Draft]:
        total = 0
        for number, task in enumerate(tasks, 1):
            lines = self._lines(task)
            wanted = sum(part.wanted for part in task.parts.values())
            _log.info("%d/%d %s: %d of %d lines", number, len(tasks), task.name, len(lines), wanted)
            for tag, sentence in lines:
                yield Draft(sentence, task.parts[tag].label, negated=tag == NEGATED)
            total += len(lines)
            if number == _HOPELESS_AFTER and not total:
                return

    def _lines(self, task: Task) -> list[Line]:
        """After a reply that is cut off, ask again for the parts that it hardly reached."""
        lines, cut_off = self._ask(task)
        counts = Counter(line.tag for line in lines)
        left = {tag: part for tag, part in task.parts.items() if 2 * counts[tag] < part.wanted}
        if cut_off and 0 < len(left) < len(task.parts):
            _log.info("The reply for %s was cut off; asking for the rest", task.name)
            lines += self._lines(task._replace(parts=left))
        return lines

    def _ask(self, task: Task) -> tuple[list[Line], bool]:
        endpoint, text = self._endpoint, task.text()
        request = (endpoint.address, endpoint.model, self._system, text)
        kept = self._journal.completion(request)
        completion = kept or endpoint.complete(self._system, text)
        lines = read_lines(task, completion)
        if not lines:  # it is not kept, so that the next run asks again
            _log.warning("the reply for %s has no tagged line: %r", task.name, completion.text[:80])
        elif not kept:
            self._journal.keep(request, completion)
        return lines, completion.cut_off
