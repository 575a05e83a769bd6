"""The restaurant recipe without some of its parts, on dev, and with values withheld."""

from collections import Counter

from msgspec.structs import replace

from benchmarks.load import ensure_fetched
from dialact import Classifier
from dialact.artifact import BUNDLED
from dialact_training.assembly import read_data
from dialact_training.data.corpora.dstc2 import DSTC2
from dialact_training.evaluation import answer, measure
from dialact_training.evaluation.report import table
from dialact_training.learners.mentions.placing import values_of
from dialact_training.recipe import read_recipe
from dialact_training.train import train

RECIPE = replace(read_recipe(BUNDLED / "recipes" / "restaurant.toml"), grammar=None)
WITHHELD = 10


def fitted(recipe, data):
    return Classifier(train(recipe, data).artifact, "trial")


def variants(data):
    features = RECIPE.learner.features
    unprompted = tuple(s for s in features.sets if s not in ("prompted_words", "system_slots"))
    yield "The recipe, without its grammar", RECIPE, data
    for name, change in {
        "No system act in the frames": {"sets": unprompted},
        "The best hypothesis and the network only": {"depth": 1},
    }.items():
        learner = replace(RECIPE.learner, features=replace(features, **change))
        yield name, replace(RECIPE, learner=learner), data
    yield "No templates or replies", replace(RECIPE, templates={}, include=()), data


def labelled_values(example):
    return [(item.slot, item.value) for item in values_of(example)]


def ablate(data):
    full, transcripts = DSTC2.load("dev"), DSTC2.load("dev", "transcript")
    for name, recipe, its_data in variants(data):
        classifier = fitted(recipe, its_data)
        noisy, clean = measure(answer(classifier, full)), measure(answer(classifier, transcripts))
        shares = noisy.accuracy.value, noisy.items.f1, noisy.items.exact.value, clean.items.f1
        yield name, *(f"{100 * share:.1f}" for share in shares)


def withhold(data):
    """Every second one of the twenty commonest foods, with each turn that is labelled with it."""
    counts = Counter(pair for each in data.train for pair in labelled_values(each))
    foods = set([pair for pair, _ in counts.most_common() if pair[0] == "food"][: 2 * WITHHELD : 2])
    train_rest, dev_rest = (
        [each for each in part if foods.isdisjoint(labelled_values(each))]
        for part in (data.train, data.dev)
    )
    models = fitted(RECIPE, data), fitted(RECIPE, replace(data, train=train_rest, dev=dev_rest))
    print("Withheld:", ", ".join(sorted(value for _, value in foods)), "\n")
    for view in "full", "transcript":
        examples, recalls = DSTC2.load("test", view), []
        for model in models:
            found = [
                item in outcome.items
                for outcome in answer(model, examples)
                for item in outcome.true.items
                if (item.slot, item.value) in foods
            ]
            recalls.append(100 * sum(found) / len(found))
        yield view, *(f"{recall:.1f}" for recall in recalls), f"{recalls[1] / recalls[0]:.0%}"


def main():
    ensure_fetched()
    data = read_data(RECIPE)
    print(table(("Input", "Recall, trained on them", "Withheld", "Ratio"), withhold(data)), "\n")
    print(table(("Change", "Act", "Item F1", "Exact set", "F1 on transcripts"), ablate(data)))


if __name__ == "__main__":
    main()
