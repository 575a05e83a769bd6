"""What each part of the restaurant recipe gives on dev, and values withheld from training."""

from collections import Counter

from dialact_training.learners.readings.inventory import labelled_values
from msgspec.structs import replace

from benchmarks.load import ensure_fetched
from dialact import Classifier
from dialact.artifact import BUNDLED
from dialact_training.data.corpora.dstc2 import DSTC2
from dialact_training.evaluation import answer, measure
from dialact_training.evaluation.report import table
from dialact_training.recipe import read_recipe
from dialact_training.train import load_dataset, train

RECIPE = replace(read_recipe(BUNDLED / "recipes" / "restaurant.toml"), grammar=None)
WITHHELD = 10


def fitted(recipe, data):
    return Classifier(train(recipe, data).artifact, "trial")


def with_features(**changes):
    features = replace(RECIPE.learner.features, **changes)
    return replace(RECIPE, learner=replace(RECIPE.learner, features=features))


def without_sets(*names):
    return with_features(sets=tuple(n for n in RECIPE.learner.features.sets if n not in names))


def variants(data):
    yield "The recipe, without its grammar", RECIPE, data
    yield "No network n-grams", without_sets("network_words"), data
    yield "No words crossed with the system act", without_sets("prompted_words"), data
    yield "No system act in the shapes", without_sets("prompted_words", "system_slots"), data
    yield "The best hypothesis and the network only", with_features(depth=1), data
    yield "Plain counts, no cube root", with_features(scaling="count"), data
    yield (
        "One run, not the mean of four",
        replace(RECIPE, learner=replace(RECIPE.learner, runs=1)),
        data,
    )
    phones = with_features(sets=(*RECIPE.learner.features.sets, "nbest_phones"))
    yield "Phone n-grams added", phones, data
    for name, changes in {
        "Trained on full input alone": {"views": ("full",)},
        "No synonyms given": {"ontology": None},
        "No templates": {"templates": {}},
    }.items():
        recipe = replace(RECIPE, **changes)
        yield name, recipe, load_dataset(recipe)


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
    data = load_dataset(RECIPE)
    print(table(("Input", "Recall, trained on them", "Withheld", "Ratio"), withhold(data)), "\n")
    print(table(("Change", "Act", "Item F1", "Exact set", "F1 on transcripts"), ablate(data)))


if __name__ == "__main__":
    main()
