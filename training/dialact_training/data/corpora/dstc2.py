"""DSTC2: calls to a restaurant information system, with real recogniser output."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import msgspec

from dialact.acts import Reading, in_order, spell
from dialact.input.recognisers.dstc import Act, LogTurn, items_of
from dialact.input.request import LabelledRequest
from dialact_training.data.corpora.base import Corpus, Files, Views, find
from dialact_training.data.dataset import Ontology

_RELEASE = "https://github.com/matthen/dstc/releases/download/v1/"


def _views(call: str, log: LogTurn, label: dict[str, Any]) -> Views:
    acts = [act.partition("(")[0] for act in label["semantics"]["cam"].split("|")]
    act = "bye" if "bye" in acts else acts[0]
    items = items_of(msgspec.convert(label["semantics"]["json"], list[Act]))
    semantics = spell(Reading(act, in_order(items)))
    line = partial(LabelledRequest, act=act, semantics=semantics, group=call)

    context, batch, live = log.context(), log.input.batch, log.input.live
    if batch is None or batch.cnet is None or live is None:
        raise ValueError(f"a turn of {call} lacks its batch or live output")
    nbest, cnet = batch.nbest(), batch.network()
    return {
        "full": line(nbest=nbest, cnet=cnet, context=context),
        "network": line(cnet=cnet, context=context),
        "batch": line(nbest=nbest, context=context),
        "live": line(nbest=live.nbest(), context=context),
        "best": line(text=batch.asr_hyps[0].asr_hyp if nbest else ""),
        "transcript": line(text=label["transcription"]),
        "prompted": line(text=label["transcription"], context=context),
    }


def _convert(files: Files, split: str) -> Iterator[Views]:
    # A call is listed as "batch/call", whatever folders the archive puts above that.
    by_call = {"/".join(path.split("/")[-3:]): content for path, content in files.items()}
    for call in find(files, f"dstc2_{split}.flist").decode().split():
        log, labels = (msgspec.json.decode(by_call[f"{call}/{n}.json"]) for n in ("log", "label"))
        for turn, label in zip(log["turns"], labels["turns"], strict=True):
            yield _views(call, msgspec.convert(turn, LogTurn), label)


def _read_ontology(files: Files) -> Ontology:
    slots = msgspec.json.decode(find(files, "ontology_dstc2.json"))["informable"]
    return {slot: dict.fromkeys(values, ()) for slot, values in slots.items()}


DSTC2 = Corpus(
    name="dstc2",
    credit="Trained on DSTC2, collected and labelled by Henderson, Thomson and Williams (2014).",
    urls=(_RELEASE + "dstc2_traindev.tar.gz", _RELEASE + "dstc2_test.tar.gz"),
    endings=("log.json", "label.json", ".flist", "ontology_dstc2.json"),
    counts={"train": 11_677, "dev": 3_934, "test": 9_890},
    views=("full", "network", "batch", "live", "best", "transcript", "prompted"),
    convert=_convert,
    read_ontology=_read_ontology,
)
