"""`dialact inspect`."""

from typing import Annotated

import msgspec
import typer

from dialact.classifier import Classifier

_SHOWN_VALUES = 8


def inspect(
    model: Annotated[str, typer.Argument(help="A bundled model's name, or a file.")],
    json: Annotated[bool, typer.Option("--json", help="Print the whole card as JSON.")] = False,
) -> None:
    """Show what a model can answer, and how it was made."""
    card = Classifier.load(model).card
    if json:
        print(msgspec.json.format(msgspec.json.encode(card)).decode())
        return
    facts: dict[str, object] = {
        "name": card.name,
        "version": card.version,
        "format": card.format,
        "kind": card.kind,
        "nonzero weights": f"{card.nonzero_weights:,}",
        "features": ", ".join(card.features) or "none",
        "grammar": "yes" if card.has_grammar else "no",
        "acts": ", ".join(card.acts),
    }
    for slot, values in card.slots.items():
        more = f" and {len(values) - _SHOWN_VALUES} more" if len(values) > _SHOWN_VALUES else ""
        facts[f"slot {slot}"] = ", ".join(values[:_SHOWN_VALUES]) + more
    for name, fact in (facts | {"thresholds": card.thresholds} | card.provenance).items():
        shown = fact if isinstance(fact, str) else msgspec.json.encode(fact).decode()
        if shown:
            print(f"{name.replace('_', ' '):<18} {shown}")
