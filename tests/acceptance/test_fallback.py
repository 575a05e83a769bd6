import pytest

from dialact import Classifier
from dialact.acceptance import CertaintyModel, Term, Thresholds
from dialact_training.recipe import Recipe
from dialact_training.train import train
from keyword_model import write_keyword_model
from running import dialact

GRAMMAR = {
    "frames": "FRAME: bye\nNETS:\n\t[farewell]\n;\nFRAME: repeat\nNETS:\n\t[again]\n;\n",
    "all.gra": "[farewell]\n\t(cheerio)\n\t(see you)\n;\n[again]\n\t(come again)\n;\n",
}


def classifier(tmp_path, **limits):
    path = write_keyword_model(
        tmp_path / "m.dialact",
        {"bye": "bye", "yes": "affirm", "um": "null"},
        grammar=GRAMMAR,
        known_words=("bye", "yes", "um", "see", "you", "come", "again"),
        thresholds=Thresholds(**{"accept": 0.5} | limits),
        certainty=CertaintyModel((*CertaintyModel().terms, Term("known", -60, below=0.5))),
    )
    return Classifier.load(path)


@pytest.mark.parametrize(
    ("text", "source", "verdict"),
    [
        ("yes", "model", "accepted"),
        ("yes see you", "model", "accepted"),  # the model is sure, so the rules are not asked
        ("see you", "rules", "accepted"),
        ("cheerio", "rules", "accepted"),
        ("my cereal is called cheerio", "model", "unknown_words"),  # one keyword is not enough
        ("you", "model", "unsure"),
        ("um", "model", "not_understood"),
        ("sdhf njdas", "model", "unknown_words"),
        ("", "model", "silence"),
    ],
)
def test_who_answers_and_whether_it_is_accepted(tmp_path, text, source, verdict):
    result = classifier(tmp_path, rules_below=0.5).classify(text, explain=True)
    assert (result.source, result.explain.verdict) == (source, verdict)
    assert result.accepted == (verdict == "accepted")


def test_the_model_vetoes_an_act_that_it_finds_unlikely(tmp_path):
    model = classifier(tmp_path, rules_below=0.5, rules_act_prob=0.25)
    assert model.classify("see you").source == "rules"
    assert model.classify("come again").source == "model"


def test_the_rules_have_a_confidence_only_where_it_was_measured(tmp_path):
    model = classifier(tmp_path, rules_below=0.5, rules_confidence=0.7, rules_certainty=0.4)
    measured, unmeasured = model.classify("see you"), model.classify("cheerio")
    assert (measured.confidence, measured.accepted) == (0.7, False)
    assert (unmeasured.confidence, unmeasured.accepted) == (None, True)


def test_a_higher_threshold_accepts_less():
    text = "cheap thai food"
    assert Classifier.load("restaurant").classify(text).accepted
    assert not Classifier.load("restaurant", threshold=0.999).classify(text).accepted


@pytest.mark.parametrize("text", ["sdhf njdas", "tell me a joke about penguins"])
def test_the_bundled_model_refuses_what_is_not_about_restaurants(text):
    assert not Classifier.load("restaurant").classify(text).accepted


def test_a_grammar_alone_makes_a_model(tmp_path):
    for name, source in GRAMMAR.items():
        (tmp_path / name).write_text(source)
    output = tmp_path / "rules.dialact"
    dialact("train", tmp_path, "-o", output).check_returncode()
    model = Classifier.load(output)
    found, missed = model.classify("Come again?"), model.classify("what")
    assert (found.act, found.source, found.confidence, found.accepted) == (
        "repeat",
        "rules",
        None,
        True,
    )
    guessed = model.classify("my cereal is called cheerio")
    assert (guessed.act, guessed.accepted) == ("bye", False)
    assert (missed.act, missed.accepted) == ("null", False)
    assert (model.card.kind, model.acts) == ("rules", ("bye", "null", "repeat"))


@pytest.mark.parametrize(("labelled_as", "gets_turns"), [("abc", True), ("bca", False)])
def test_training_hands_unsure_turns_only_to_a_grammar_that_helps(
    tmp_path, labelled_as, gets_turns
):
    # Each word is said once, so on held-out turns the model can only guess.
    words = {act: [chr(0x4E00 + 3 * n + k) for n in range(20)] for k, act in enumerate("abc")}
    rows = [
        f"{word},{label}"
        for act, label in zip("abc", labelled_as, strict=True)
        for word in words[act]
    ]
    (tmp_path / "turns.csv").write_text("\n".join(["text,label", *rows]), encoding="utf-8")
    grammar = tmp_path / "grammar"
    grammar.mkdir()
    (grammar / "frames").write_text("".join(f"FRAME: {a}\nNETS:\n\t[say_{a}]\n;\n" for a in words))
    nets = [f"[say_{act}]\n" + "".join(f"\t({w})\n" for w in words[act]) + ";\n" for act in words]
    (grammar / "all.gra").write_text("".join(nets), encoding="utf-8")
    recipe = Recipe(name="letters", data=str(tmp_path / "turns.csv"), grammar=str(grammar))
    assert (train(recipe).artifact.thresholds.rules_below > 0) == gets_turns
