"""Books a table by voice. Reads one turn to a line, and prints the booking as JSON."""

import argparse
import json
import sys
from datetime import date

from dialact import Classifier, Result, TurnError

QUESTIONS = {
    "people": "For how many people?",
    "date": "On which day?",
    "time": "At what time?",
    "name": "Under what name?",
}
OPENS, CLOSES = "12:00", "22:00"
LARGEST_PARTY = 12


class Call:
    """One call. `question` is what the bot last asked, and `system_act` is that for the model."""

    def __init__(self) -> None:
        self.booking: dict[str, int | float | str] = {}
        self.confirmed = self.over = False
        self.system_act, self.question = "hello()", "Hello, how can I help?"

    def reply(self, result: Result) -> str:
        if not result.accepted:
            return f"Sorry, I didn't catch that. {self.question}"
        acts = {result.act, *(item.act for item in result.items)}
        if any(item.slot in QUESTIONS and item.act == "inform" for item in result.items):
            return self._note_values(result) + self._ask_next()
        if self.system_act == "confirm()" and "affirm" in acts:
            self.confirmed = self.over = True
            return "Your table is booked. Goodbye."
        if "bye" in acts:
            self.over = True
            return "Nothing is booked. Goodbye."
        if self.system_act == "confirm()" and "negate" in acts:
            return self._ask("reqmore()", "What should it be instead?")
        if "restart" in acts:
            self.booking.clear()
        return self.question if "repeat" in acts else self._ask_next()

    def _note_values(self, result: Result) -> str:
        """Keep the values that the restaurant can take, and apologise for any other."""
        apology = ""
        for item in result.items:
            if item.slot not in QUESTIONS or item.act != "inform":
                continue
            # "At seven" may be 07:00 or 19:00, and only the bot knows the opening hours.
            resolved, words = item.resolved, item.text or item.value or ""
            readings = [resolved.value, *resolved.others] if resolved else [words]
            if possible := [value for value in readings if is_possible(item.slot, value)]:
                self.booking[item.slot] = possible[0]
            else:
                self.booking.pop(item.slot, None)
                apology = f"Sorry, we seat up to {LARGEST_PARTY}, from {OPENS} to {CLOSES}. "
        return apology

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


def is_possible(slot: str, value: object) -> bool:
    if slot == "people":
        return value in range(1, LARGEST_PARTY + 1)
    return slot != "time" or OPENS <= str(value) <= CLOSES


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
        try:
            if options.asr:
                result = classifier.classify_asr(options.asr, line, **context)
            else:
                result = classifier.classify(line, context=context)
        except TurnError as error:  # such as an interim result
            print(f"skipped: {error}", file=sys.stderr)
            continue
        print(f"caller: {result.text}\nbot:    {call.reply(result)}", file=sys.stderr)
        if call.over:
            break
    if call.confirmed:
        print(json.dumps(call.booking))
    return 0 if call.confirmed else 1


if __name__ == "__main__":
    sys.exit(main())
