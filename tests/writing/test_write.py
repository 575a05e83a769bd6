"""`dialact write` as a whole: what it sends, and how it treats the user's files."""

import json
import re

import pytest

from dialact.errors import DataError
from dialact_training.writing import EndpointError
from running import dialact

OUT_OF_CREDIT = (429, {}, {"error": {"message": "no credit", "type": "insufficient_quota"}})


def fill(project):
    project.server.lines |= {
        "null": "related: do you hire tandems",
        "answers": "answer2: [Bo](name)",
    }


def test_the_command_says_what_goes_where_and_what_it_dropped(project):
    project.server.lines["null"] = "related: do you hire tandems\nrelated: do you sell tents"
    recipe, url = project.folder / "recipe.toml", project.server.url
    options = "-o", project.output, "--url", url, "--model", "writer"
    run = dialact("write", recipe, *options, OPENAI_API_KEY="sk-made-up")
    assert run.returncode == 0, run.stderr
    assert run.stderr.index(f"Sending to 'writer' at {url}") < run.stderr.index("1/4 book")
    assert "under half of their sentences: book (1), status (1)" in run.stderr
    assert "Wrote 3 model-written rows" in run.stdout
    assert "Dropped 1: duplicate\n    null: 'do you sell tents'" in run.stdout
    assert project.server.requests[0][1]["authorization"] == "Bearer sk-made-up"
    files = [path.read_text(encoding="utf-8") for path in project.folder.iterdir()]
    assert not any("sk-made-up" in text for text in (run.stdout, run.stderr, *files))


def test_sends_the_bot_without_its_private_numbers(project):
    project.write()
    systems, tasks = zip(*project.sent(), strict=True)
    for known in "A bicycle repair shop", "fix my [brakes](part) on [Monday](day)", "brakes, tyre":
        assert all(known in system for system in systems)
    assert not re.search("7946|0321|07700|900461|lovelace", "".join(systems + tasks))
    assert "request(day)" in tasks[-1]
    assert "request(ticket)" in tasks[-1]  # although the data has no answer to it


def test_a_listed_code_is_not_sent_but_is_written(project):
    with (project.folder / "ontology.toml").open("a") as file:
        file.write('87425419 = ["saddle"]')
    project.server.lines["book"] = "detailed: my [saddle](part) is loose"
    project.write()
    assert "brakes, tyre, saddle" in project.sent()[0][0]
    assert "87425419" not in str(project.sent())
    assert "87425419" in project.rows()[0][0]


@pytest.mark.parametrize("count", [1, 7, 50, 200])
def test_asks_for_as_many_sentences_as_the_user_wants(project, count):
    project.server.lines["book"] += "\nindirect: it wobbles\ncasual: bike's bust"
    project.write(count)
    parts = dict(re.findall(r"^(\w+) \((\d+) lines?\)", project.sent()[0][1], re.MULTILINE))
    assert sum(int(n) for tag, n in parts.items() if tag not in ("lookalike", "negated")) == count


def test_a_bot_of_intents_alone_is_told_nothing_of_slots(project):
    (project.folder / "recipe.toml").write_text('name = "a"\ndata = "train.csv"')
    (project.folder / "train.csv").write_text("text,intent\nmend it,book\nis it done,status\n")
    project.write()
    assert len(project.sent()) == 3
    assert not re.search("slot|marked", str(project.sent()))
    assert project.rows()[0] == ("could you squeeze my bike in", "book", "")


def test_templates_serve_as_examples(project):
    (project.folder / "recipe.toml").write_text('name = "a"\n[templates]\n"(mend|fix) it" = "book"')
    project.write()
    assert "- mend it" in project.sent()[0][1]


def test_rows_follow_the_prompts_that_the_users_own_do(project):
    (project.folder / "recipe.toml").write_text('name = "a"\ndata = "train.csv"')
    rows = "text,intent,system_act\nmend it,book,reqmore()\nyes,affirm,confirm()\n"
    (project.folder / "train.csv").write_text(rows)
    project.server.lines["answers"] = "answer1: go ahead"
    project.write()
    labels = [row[1:] for row in project.rows()]
    assert labels == [("book", "reqmore()"), ("affirm", "expl-conf()")]


def test_skips_an_act_whose_labels_a_row_cannot_hold(project, caplog):
    (project.folder / "recipe.toml").write_text('name = "a"\ndata = "train.jsonl"')
    turns = {"mend it": "book()", "your number": "request(phone)"}
    lines = [json.dumps({"text": text, "semantics": label}) for text, label in turns.items()]
    (project.folder / "train.jsonl").write_text("\n".join(lines))
    project.write()
    assert "skipping the act 'request'" in caplog.text
    assert len(project.sent()) == 2


def test_resumes_without_asking_again(project):
    fill(project)
    server = project.server
    server.script = [server.completion("direct: the first reply"), OUT_OF_CREDIT]
    with pytest.raises(EndpointError):
        project.write()
    assert not project.output.exists()
    project.write()
    assert (len(server.requests), len(project.rows())) == (2 + 3, 4)
    assert project.rows()[0][0] == "the first reply"
    before = project.output.read_bytes()
    project.write()
    assert (len(server.requests), project.output.read_bytes()) == (5, before)


def test_asks_again_when_the_bot_has_changed(project):
    fill(project)
    project.write()
    with (project.folder / "train.csv").open("a") as file:
        file.write("rent me a tandem,hire,\n")
    project.server.lines["null"] = "related: are you hiring mechanics"
    project.write()
    assert [row[0] for row in project.rows() if row[1] == "null"] == ["are you hiring mechanics"]


def test_asks_for_the_rest_of_a_reply_that_was_cut_off(project):
    server, whole = project.server, "".join(f"direct: mend bike {n}\n" for n in range(10))
    server.script = [
        server.completion(whole + "indirect: my cha", "length"),
        server.completion("indirect: my chain snapped"),
    ]
    project.write()
    assert "\ndirect (" not in project.sent()[1][1]
    assert [row[0] for row in project.rows()[9:11]] == ["mend bike 9", "my chain snapped"]


def test_gives_up_on_a_model_that_ignores_the_format(project):
    project.server.script = [project.server.completion("Bicycles have two wheels.")] * 4
    with pytest.raises(EndpointError, match="no usable sentence"):
        project.write()
    assert (len(project.sent()), project.output.exists()) == (3, False)


def test_writes_no_file_of_null_rows_alone(project):
    project.server.lines = {"null": "related: do you hire tandems"}
    with pytest.raises(EndpointError, match="no usable sentence"):
        project.write()


def test_the_recipe_may_name_the_output(project):
    recipe = project.folder / "recipe.toml"
    recipe.write_text(recipe.read_text().replace('"train.csv"', '"train.csv", "written.csv"'))
    assert project.write() == project.write()


@pytest.mark.parametrize("name", ["written.csv", "train.csv"])
def test_never_overwrites_the_users_work(project, name):
    project.write()
    project.output = project.folder / name
    edited = project.output.read_bytes() + b"my own row,book,\n"
    project.output.write_bytes(edited)
    project.server.requests.clear()
    with pytest.raises(DataError, match="left as it is"):
        project.write()
    assert (project.output.read_bytes(), project.sent()) == (edited, [])


def test_keeps_an_edit_that_is_made_while_it_waits(project):
    def edit():
        project.output.write_text("mine")
        return project.server.completion("direct: mend it")

    project.server.script = [edit]
    with pytest.raises(DataError, match="left as it is"):
        project.write()
    assert project.output.read_text() == "mine"
