"""DSTC2: calls to a restaurant information system, with real recogniser output."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import msgspec

from dialact.acts import Item, Reading, in_order, spell
from dialact.request import RequestContext, ScoredText, ScoredWord
from dialact_training.corpora.base import Corpus, Files, Views, find
from dialact_training.dataset import Ontology
from dialact_training.readers.jsonl import LabelledRequest

_RELEASE = "https://github.com/matthen/dstc/releases/download/v1/"


def _items(acts: list[dict[str, Any]]) -> Iterator[Item]:
    for act in acts:
        if not act["slots"]:
            yield Item(act["act"])
        for slot, value in act["slots"]:
            if slot == "slot":
                yield Item(act["act"], value)
            else:
                yield Item(act["act"], None if slot == "this" else slot, str(value))


def _nbest(output: dict[str, Any]) -> list[str | ScoredText]:
    return [ScoredText(entry["asr-hyp"], logprob=entry["score"]) for entry in output["asr-hyps"]]


def _views(call: str, log: dict[str, Any], label: dict[str, Any]) -> Views:
    acts = [act.partition("(")[0] for act in label["semantics"]["cam"].split("|")]
    act = "bye" if "bye" in acts else acts[0]
    semantics = spell(Reading(act, in_order(_items(label["semantics"]["json"]))))
    line = partial(LabelledRequest, act=act, semantics=semantics, group=call)

    context = RequestContext("|".join(map(str, _items(log["output"]["dialog-acts"]))))
    batch = log["input"]["batch"]
    cnet = [
        [ScoredWord(arc["word"], logprob=arc["score"]) for arc in bin_["arcs"]]
        for bin_ in batch["cnet"]
    ]
    return {
        "full": line(nbest=_nbest(batch), cnet=cnet, context=context),
        "network": line(cnet=cnet, context=context),
        "batch": line(nbest=_nbest(batch), context=context),
        "live": line(nbest=_nbest(log["input"]["live"]), context=context),
        "best": line(text=batch["asr-hyps"][0]["asr-hyp"] if batch["asr-hyps"] else ""),
        "transcript": line(text=label["transcription"]),
    }


def _convert(files: Files, split: str) -> Iterator[Views]:
    # A call is listed as "batch/call", whatever folders the archive puts above that.
    by_call = {"/".join(path.split("/")[-3:]): content for path, content in files.items()}
    for call in find(files, f"dstc2_{split}.flist").decode().split():
        log, labels = (msgspec.json.decode(by_call[f"{call}/{n}.json"]) for n in ("log", "label"))
        for turn, label in zip(log["turns"], labels["turns"], strict=True):
            yield _views(call, turn, label)


def _read_ontology(files: Files) -> Ontology:
    slots = msgspec.json.decode(find(files, "ontology_dstc2.json"))["informable"]
    return {slot: dict.fromkeys(values, ()) for slot, values in slots.items()}


DSTC2 = Corpus(
    name="dstc2",
    credit="Trained on DSTC2, collected and labelled by Henderson, Thomson and Williams (2014).",
    urls=(_RELEASE + "dstc2_traindev.tar.gz", _RELEASE + "dstc2_test.tar.gz"),
    endings=("log.json", "label.json", ".flist", "ontology_dstc2.json"),
    counts={"train": 11_677, "dev": 3_934, "test": 9_890},
    views=("full", "network", "batch", "live", "best", "transcript"),
    convert=_convert,
    read_ontology=_read_ontology,
)
