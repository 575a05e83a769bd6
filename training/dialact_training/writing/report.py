"""What `dialact write` prints when it has finished."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from dialact.acts import NULL
from dialact_training.writing.checks import Checked

_SHOWN = 3


def describe(checked: Checked, output: Path) -> Iterator[str]:
    """The model's words are quoted with `repr`, so that they cannot control a terminal."""
    rows, dropped = checked
    out_of_scope = sum(row.label.act == NULL for row in rows)
    yield f"Wrote {len(rows):,} model-written rows to {output}, {out_of_scope:,} of them `null`."
    by_fault = defaultdict(list)
    for draft, fault in dropped:
        by_fault[fault].append(draft)
    for fault, drafts in by_fault.items():
        yield f"Dropped {len(drafts):,}: {fault}"
        yield from (f"    {each.label.act}: {each.sentence[:120]!r}" for each in drafts[:_SHOWN])
    yield "Read the file, delete what is wrong, and give it to `dialact train` with your own data."
