from collections import Counter

from msgspec.structs import replace

from dialact.acts import Item
from dialact.input.intake import turn_of
from dialact.input.request import Request
from dialact_training.advice import next_steps
from dialact_training.data.dataset import Dataset, Example
from dialact_training.evaluation.held_out import HeldOut


def examples(text="pay my bill", **sizes):
    turn = turn_of(Request(text))
    return [Example(turn, act, None, act) for act, size in sizes.items() for _ in range(size)]


def steps(data, confusions=(), slots=None):
    held_out = HeldOut(len(data.train), "turns", Counter(dict(confusions)), None, None)
    return next_steps(data, held_out, slots or {})


def test_a_small_bot_is_told_of_the_teacher_and_of_its_smallest_acts():
    first, second, third = steps(Dataset(examples(pay=10, move=3, cancel=1, inform=2, null=1)))
    assert first.startswith("Train with a teacher")
    assert second.startswith("Add examples of 'cancel', 'move'.")
    assert "dialact write" in third


def test_acts_overlap_only_if_many_of_their_turns_are_confused():
    data = Dataset(examples(book=40, move=40, pay=40, null=40))
    confusions = {("book", "move"): 5, ("move", "book"): 4, ("pay", "null"): 20}
    assert steps(data, confusions)[0].startswith("Tell 'book' and 'move' apart: 9 of their 80 ")
    assert not any("apart" in step for step in steps(data, {("book", "move"): 5}))


def test_slots_with_no_values_or_few_are_named():
    plain = examples(book=40, move=40)
    named = replace(plain[0], items=(Item("book", "name", "ana"), Item("book", "size", "small")))
    found = steps(Dataset([*plain, named]), slots={"name": "text", "size": "list", "day": "date"})
    assert found[0].startswith("Mark a value of 'day' in")
    assert found[1].startswith("Mark at least 5 different values of 'name'.")


def test_a_teacher_of_another_language_is_noticed(teacher):
    german = Dataset(examples("ich möchte meine rechnung bezahlen", a=9, b=9), teacher=teacher)
    assert "teacher of your language" in steps(german)[0]
    assert not any("teacher" in step for step in steps(replace(german, train=examples(a=9, b=9))))


def test_ample_data_with_a_dev_split_needs_no_advice():
    train = examples(book=40, move=40, null=10)
    assert steps(Dataset(train, dev=train)) == []
