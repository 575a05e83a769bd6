"""Books a table by voice. Reads one turn to a line, and prints the booking as JSON."""

import argparse
import json
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import date

from dialact import Classifier, Result

Value = int | float | str

QUESTIONS = {
    "people": "For how many people?",
    "date": "On which day?",
    "time": "At what time?",
    "name": "Under what name?",
}
OPENS, CLOSES = "12:00", "22:00"
LARGEST_PARTY = 12
MOST_FAILURES = 3  # in a row, before a person takes the call


class Diary:
    """Stands in for a slow booking system. A day is looked up once, in the background."""

    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor()
        self._days: dict[str, Future[bool]] = {}

    def look_up(self, day: str) -> Future[bool]:
        """Whether the restaurant is open on that day."""
        if day not in self._days:
            print(f"        (looking up {day})", file=sys.stderr)
            self._days[day] = self._threads.submit(lambda: date.fromisoformat(day).weekday() != 0)
        return self._days[day]


class Call:
    """One call. `question` is what the bot last asked, and `system_act` is that for the model."""

    def __init__(self) -> None:
        self.booking: dict[str, Value] = {}
        self.confirmed = self.over = False
        self.system_act, self.question = "hello()", "Hello, how can I help?"
        self._diary, self._failures = Diary(), 0
        self._unconfirmed: Result | None = None

    def reply(self, result: Result) -> str | None:
        """None while the caller is still speaking."""
        if result.verdict == "unfinished":
            for item in result.items:  # the answer will be ready when the turn ends
                if item.slot == "date" and item.resolved:
                    self._diary.look_up(str(item.resolved.value))
            return None
        self._failures = 0 if result.accepted else self._failures + 1
        if self._failures >= MOST_FAILURES or (result.accepted and result.act == "person"):
            self.over = True
            return "Let me pass you to one of our staff."
        return self._act_on(result) if result.accepted else self._recover(result)

    def _recover(self, result: Result) -> str:
        """Each verdict has a better answer than "please repeat that"."""
        said = [item.text for item in result.items if item.text and item.act != "deny"]
        if result.verdict == "unsure" and said:
            self._unconfirmed = result
            return self._ask("confirm(reading)", f"Did you say {', '.join(said)}?")
        if result.verdict == "incomplete" and result.problem and result.problem.slot in QUESTIONS:
            slot = result.problem.slot
            apology = f'Sorry, I can\'t use "{result.problem.text}". '
            return apology + self._ask(f"request({slot})", QUESTIONS[slot])
        if result.verdict == "not_understood":
            return f"Sorry, I can only book tables. {self.question}"
        return f"Sorry, I didn't catch that. {self.question}"

    def _act_on(self, result: Result) -> str:
        if result.act == "repeat":
            return self.question
        unconfirmed, self._unconfirmed = self._unconfirmed, None
        apology = self._note_values(unconfirmed) if unconfirmed and result.act == "affirm" else ""
        if any(item.slot in QUESTIONS for item in result.items):
            return apology + self._note_values(result) + self._ask_next()
        if self.system_act == "confirm()" and result.act == "affirm":
            self.confirmed = self.over = True
            return "Your table is booked. Goodbye."
        if result.act == "bye":
            self.over = True
            return "Nothing is booked. Goodbye."
        if self.system_act == "confirm()" and result.act == "negate":
            return self._ask("reqmore()", "What should it be instead?")
        if result.act == "restart":
            self.booking.clear()
        return apology + self._ask_next()

    def _note_values(self, result: Result) -> str:
        """Keep each slot's value if there is just one and it is possible. Otherwise ask again."""
        apology = ""
        for slot in QUESTIONS:
            items = [item for item in result.items if item.slot == slot]
            if not items:
                continue
            self.booking.pop(slot, None)
            wanted = [item for item in items if item.act != "deny"]
            if len(wanted) > 1:
                apology = f"I heard {' and '.join(str(item.text) for item in wanted)}. "
            elif wanted:
                # "At seven" may be 07:00 or 19:00, and only the bot knows the opening hours.
                resolved, words = wanted[0].resolved, wanted[0].text or wanted[0].value or ""
                readings = [resolved.value, *resolved.others] if resolved else [words]
                if possible := [value for value in readings if self._is_possible(slot, value)]:
                    self.booking[slot] = possible[0]
                else:
                    apology = (
                        f"We seat up to {LARGEST_PARTY}, {OPENS} to {CLOSES}, not on Mondays. "
                    )
        return apology

    def _is_possible(self, slot: str, value: Value) -> bool:
        if slot == "people":
            return value in range(1, LARGEST_PARTY + 1)
        if slot == "date":
            return self._diary.look_up(str(value)).result()
        return slot != "time" or OPENS <= str(value) <= CLOSES

    def _ask_next(self) -> str:
        for slot, question in QUESTIONS.items():
            if slot not in self.booking:
                return self._ask(f"request({slot})", question)
        day = date.fromisoformat(str(self.booking["date"]))
        summary = "A table for {people} on {day:%A %d %B} at {time}, under {name}. Is that right?"
        return self._ask("confirm()", summary.format(day=day, **self.booking))

    def _ask(self, system_act: str, question: str) -> str:
        self.system_act, self.question = system_act, question
        return question


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="the file that `dialact train` wrote")
    parser.add_argument("--asr", help="the recogniser whose output each line is; else plain words")
    parser.add_argument("--now", help="the time of the call, in ISO 8601; else the clock's")
    options = parser.parse_args()
    classifier, call = Classifier.load(options.model), Call()

    print(f"bot:    {call.question}", file=sys.stderr)
    for line in sys.stdin:
        context = {"system_act": call.system_act, "now": options.now}
        if options.asr:
            result = classifier.classify_asr(options.asr, line, **context)
        else:
            result = classifier.classify(line, context=context)
        print(f"caller: {result.text}", file=sys.stderr)
        if answer := call.reply(result):
            print(f"bot:    {answer}", file=sys.stderr)
        if call.over:
            break
    if call.confirmed:
        print(json.dumps(call.booking))
    return 0 if call.confirmed else 1


if __name__ == "__main__":
    sys.exit(main())
