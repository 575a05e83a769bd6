"""What each verdict means and what a bot should do next, for the page and the API's reference."""

from typing import get_args

from msgspec import Struct

from dialact.result import Verdict

VERDICTS: tuple[Verdict, ...] = get_args(Verdict)


class Advice(Struct, frozen=True):
    title: str
    cause: str
    next_step: str


ADVICE: dict[Verdict, Advice] = {
    "accepted": Advice("Accepted", "The reading is likely enough to be right.", "Act on it."),
    "silence": Advice("Silence", "The turn has no words.", "Prompt the caller again."),
    "not_understood": Advice(
        "Not understood",
        "This does not seem to be anything that the bot handles.",
        "Say what the bot can do, or hand the call to a person.",
    ),
    "unknown_words": Advice(
        "Unknown words",
        "Too many of the words are new to the model.",
        "Ask the caller to put it another way.",
    ),
    "unsure": Advice(
        "Unsure",
        "The reading may be right, but it is not certain enough to act on.",
        "Read it back to the caller, and ask for a yes or no.",
    ),
    "unsupported": Advice(
        "Unsupported",
        "Only the bot's own question suggests this reading. The caller's words do not.",
        "Ask the question again.",
    ),
    "incomplete": Advice(
        "Incomplete",
        "The caller seems to give a value that the reading lacks, or that cannot be read.",
        "Ask for that value again.",
    ),
    "negated": Advice(
        "Negated",
        "The caller says not to do this, or takes it back.",
        "Do not do it. Ask what the caller wants instead.",
    ),
    "unfinished": Advice(
        "Unfinished",
        "The transcript is partial, or the caller has not finished the sentence.",
        "Wait for the rest. You can start a look-up, but change nothing yet.",
    ),
    "misheard": Advice(
        "Misheard",
        "The recogniser was unsure of the words.",
        "Ask the caller to say it again.",
    ),
}
