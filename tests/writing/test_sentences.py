"""What is kept of a model's reply, and what is dropped."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from dialact_training.data.readers import read_labelled
from dialact_training.data.readers.markup import read_markup
from dialact_training.recipe import read_recipe
from dialact_training.writing.bot import Label, read_bot
from dialact_training.writing.checks import Draft, Fault, check
from dialact_training.writing.endpoint import Completion
from dialact_training.writing.lines import read_lines
from dialact_training.writing.tasks import tasks_for

BOOK, STATUS, NULL = Label("book"), Label("status"), Label("null")


@pytest.fixture
def bot(project):
    return read_bot(read_recipe(project.folder / "recipe.toml"))


def lines_of(bot, text, cut_off=False):
    return read_lines(tasks_for(bot, 50)[0], Completion(text, cut_off))


def test_finds_the_sentences_in_a_chatty_reply(bot):
    reply = """<think>
direct: only a draft
</think>Sure! Here are the lines:
```
1. **Direct:** "sort my bike out"
- indirect 2: it squeaks: loudly
```
### Look-alike (8 lines)

1. book a cycling holiday
2. fix my laptop
**Some more ideas**
1. under a heading of its own
Note: I hope that this helps!"""
    assert lines_of(bot, reply) == [
        ("direct", "sort my bike out"),
        ("indirect", "it squeaks: loudly"),
        ("lookalike", "book a cycling holiday"),
        ("lookalike", "fix my laptop"),
    ]


def test_leaves_out_the_line_that_was_cut_off(bot):
    assert lines_of(bot, "direct: mend it\nnegated: I do", cut_off=True) == [("direct", "mend it")]


def test_an_instruction_that_the_model_repeats_is_no_sentence(bot):
    task = tasks_for(bot, 50)[0]
    reply = f"{task.text()}\ndirect (10 lines): {task.parts['direct'].description}\n1. mend it"
    assert lines_of(bot, reply) == [("direct", "mend it")]


def test_takes_only_so_much_from_a_model_in_a_loop(bot):
    assert len(lines_of(bot, "".join(f"direct: mend {n}\n" for n in range(500)))) == 20


@pytest.mark.parametrize(
    ("sentence", "fault"),
    [
        ("mend the [brakes(part)", Fault.MARKUP),
        ("mend the [brakes] (part)", Fault.MARKUP),
        ("mend it on [day]", Fault.MARKUP),
        ("mend it (the caller sighs)", Fault.MARKUP),
        ("mend my [red](colour) bike", Fault.SLOT),
        ("mend it [whenever](day)", Fault.VALUE),
        ("mend the [bell](part)", Fault.VALUE),
        ("mend the [bell](part:bell)", Fault.VALUE),
        ("reopen [A1](ticket)", Fault.VALUE),
        ("=1+1", Fault.NOT_SPEECH),
        ("mend it \x1b[2J", Fault.NOT_SPEECH),
        ("mend \u202eti", Fault.NOT_SPEECH),
        ("see https://example.com", Fault.NOT_SPEECH),
        ("...", Fault.NOT_SPEECH),
        ("mend " * 200, Fault.NOT_SPEECH),
        ("Book a repair!", Fault.DUPLICATE),
        ("do you sell tents", Fault.OTHER_ACT),
        ("is my bicycle ready to collect yet", Fault.OTHER_ACT),
    ],
)
def test_drops_a_faulty_sentence(bot, sentence, fault):
    assert check(bot, [Draft(sentence, BOOK)]) == ([], [(Draft(sentence, BOOK), fault)])


def test_keeps_one_of_equal_sentences_unless_their_acts_differ(bot):
    drafts = [("it rattles", BOOK), ("It rattles.", BOOK), ("help", BOOK), ("help", STATUS)]
    rows, dropped = check(bot, [Draft(*each) for each in drafts])
    assert [row.text for row in rows] == ["it rattles"]
    assert [fault for _, fault in dropped] == [Fault.DUPLICATE, Fault.OTHER_ACT, Fault.OTHER_ACT]


def test_a_negated_turn_may_have_an_intents_words(bot):
    sentence = "don't book a repair"
    assert not check(bot, [Draft(sentence, NULL)]).rows
    assert check(bot, [Draft(sentence, NULL, negated=True)]).rows


def test_drops_a_sentence_in_the_words_that_the_model_gave_another_intent(bot):
    things = [f"{size} {kind}" for size in ["old", "new", "red", "big", "wee"] for kind in "abcde"]
    drafts = [Draft(f"please overhaul this {thing}", BOOK) for thing in things]
    drafts += [Draft(f"have you finished the {thing}", STATUS) for thing in things]
    stray, novel = Draft("finished, have you", BOOK), Draft("chain keeps slipping", BOOK)
    assert check(bot, [*drafts, stray, novel]).dropped == [(stray, Fault.OTHER_ACT)]


def test_the_file_reads_back_with_the_users_own_values(project):
    project.server.lines = {
        "book": "detailed: a new [inner tube](Part:brakes) by [tomorrow](day:2030-01-01)\n"
        "casual: my [stoppers](part:Brakes) are shot\n"
        "lookalike: book a table on [Sunday](day)",
        "status": "detailed: how far along is [xy 987](ticket)",
        "answers": "answer1: [Sunday](day) suits\nanswer1: no idea\nanswer2: [Sunday](name) suits",
    }
    assert [fault for _, fault in project.write().dropped] == [Fault.NO_VALUE]
    examples = read_labelled(project.output).train
    assert all(example.written for example in examples)
    assert [
        ([*map(str, example.turn.context.system_act)], [*map(str, example.items)])
        for example in examples
    ] == [
        ([], ["book(day=tomorrow)", "book(part=tyre)"]),
        ([], ["book(part=brakes)"]),
        ([], []),
        ([], ['status(ticket="xy 987")']),
        (["request(day)"], ["inform(day=sunday)"]),
        (["request(name)"], ["inform(name=sunday)"]),
    ]


def test_cells_stay_text_in_a_spreadsheet_and_read_back_as_they_were(project):
    (project.folder / "recipe.toml").write_text('name = "a"\ndata = "train.csv"')
    (project.folder / "train.csv").write_text("text,intent\nhelp now,24_hours\nlater,wait\n")
    project.server.lines = {"24_hours": "direct: -2+3 days\ndirect: +44 please"}
    project.write()
    assert project.rows() == [("'-2+3 days", "'24_hours", ""), ("'+44 please", "'24_hours", "")]
    read = [
        (each.turn.hypotheses[0].text, each.act) for each in read_labelled(project.output).train
    ]
    assert read == [("-2+3 days", "24_hours"), ("+44 please", "24_hours")]


PIECES = [*'[](){}:"\\*#-\n =1\x00\ud7ff', "\ndirect: ", "mend ", "[Friday](day)", "(part:tyre)"]


@settings(derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_reply_gives_only_rows_that_read_back(bot, reply):
    drafts = [Draft(line.sentence, BOOK) for line in lines_of(bot, f"direct: {reply}")]
    rows, dropped = check(bot, drafts)
    assert len(rows) + len(dropped) == len(drafts)
    for row in rows:
        text, marks, mistake = read_markup(row.marked)
        assert (text, len(marks), mistake) == (row.text, len(row.spans), None)
