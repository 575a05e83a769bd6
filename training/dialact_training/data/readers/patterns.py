"""Whether a regular expression from another tool can be a slot's pattern."""

from dialact.slots.typed.expression import Expression


def misfit(pattern: str, phrases: set[str]) -> str | None:
    """Why `pattern` cannot stand for a slot whose examples have these values, if it cannot."""
    try:
        expression = Expression(pattern)
    except ValueError as error:
        return str(error)
    misfits = sorted(phrase for phrase in phrases if not expression.conformed(phrase)[0])
    return f"it does not match the example's value {misfits[0]!r}" if misfits else None
