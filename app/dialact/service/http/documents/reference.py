"""The OpenAPI document as a page, which needs no script and no other host."""

import json
import re
import shlex
from collections.abc import Iterable, Iterator
from html import escape
from typing import Any

Json = dict[str, Any]

_STYLE = """
:root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif }
body { max-width: 56rem; margin: auto; padding: 1rem; overflow-wrap: anywhere }
h3 { margin-top: 2rem; padding-top: 1rem; border-top: 1px solid #8886 }
h4 { margin-bottom: .25rem }
nav a { display: inline-block; margin-right: 1rem }
table { border-collapse: collapse }
td { padding: .15rem 1rem .15rem 0; vertical-align: top }
td:first-child { white-space: nowrap }
pre { padding: .75rem; background: #8882; white-space: pre-wrap }
"""
_BOUNDS = {
    "minimum": "at least {}",
    "maximum": "at most {}",
    "maxLength": "at most {} characters",
    "maxItems": "at most {} entries",
}
_ON_VERDICTS = (
    "Act on a result only if `accepted` is true. Its `verdict` says what to do otherwise, "
    "`certainty` is the probability that the whole reading is right, and `problem` gives the words "
    "that caused a refusal, if they are known."
)
_LINE_CHARACTERS = 80
_UNBOUNDED = 1e300  # past this, a bound only says that the number is finite


def reference_page(document: Json, url: str) -> str:
    """`url` is the service's address, for the example calls."""
    info, paths = document["info"], document["paths"]
    schemas = dict(document["components"]["schemas"])
    verdicts = schemas.pop("Verdict")
    title = escape(f"{info['title']} {info['version']}: API")
    parts = [
        '<!doctype html><html lang="en"><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width"><link rel="icon" href="data:,">',
        f"<title>{title}</title><style>{_STYLE}</style><h1>{title}</h1>",
        f'<p>{escape(info["summary"])} <a href="./">Try the model</a>, or read this as ',
        '<a href="openapi.json">openapi.json</a>.</p><h2>A first call</h2>',
        *_example_call(f"{url}/classify", paths["/classify"]["post"], unfolded=True),
        f'<h2 id="Verdict">Verdicts</h2><p>{_prose(_ON_VERDICTS)}</p>',
        _table((each["const"], _prose(each["description"])) for each in verdicts["oneOf"]),
        "<h2>Endpoints</h2><nav>",
        *map(_link, paths),
        "</nav>",
    ]
    for path, methods in paths.items():
        for method, operation in methods.items():
            parts += _operation(method, path, operation)
            parts += _example_call(url + path, operation)
    parts.append("<h2>Bodies</h2>")
    for name, schema in schemas.items():
        parts += _schema(name, schema)
    return "\n".join(parts)


def _operation(method: str, path: str, operation: Json) -> Iterator[str]:
    yield f'<h3 id="{escape(path)}">{method.upper()} {escape(path)}</h3>'
    yield f"<p>{_prose(operation['description'])}</p>"
    if "security" in operation:
        yield "<p>It needs <code>Authorization: Bearer TOKEN</code>.</p>"
    if "parameters" in operation:
        yield "<h4>Query</h4>" + _table(
            (each["name"], f"{_type(each['schema'])}. {_prose(each['description'])}")
            for each in operation["parameters"]
        )
    for content in operation.get("requestBody", {}).get("content", {}).values():
        yield f"<h4>Body</h4>{_type(content['schema'])}"
    yield "<h4>Answers</h4>" + _table(
        (status, f"{_type(content['schema'])}. {_prose(answer['description'])}")
        for status, answer in operation["responses"].items()
        for content in answer["content"].values()
    )


def _example_call(url: str, operation: Json, unfolded: bool = False) -> Iterator[str]:
    """A command to paste into a shell, and its answer if the document has one."""
    command = f"curl {shlex.quote(url)}"
    if "security" in operation:
        command += ' -H "Authorization: Bearer $DIALACT_ADMIN_TOKEN"'
    if "requestBody" in operation:
        body = json.dumps(_example(operation["requestBody"]), ensure_ascii=False)
        command += f" -d {shlex.quote(body)}"
    yield f"<pre>{escape(command)}</pre>"
    if answer := _example(operation["responses"]["200"]):
        yield f"<details{' open' * unfolded}><summary>What this model answers</summary>"
        yield f"<pre>{escape(_lay_out(answer))}</pre></details>"


def _example(body: Json) -> Any:
    (content,) = body["content"].values()
    return content.get("example")


def _lay_out(value: Any, indent: str = "") -> str:
    """JSON in which only what is too long for a line is spread over several."""
    inline = json.dumps(value, ensure_ascii=False)
    if len(inline) <= _LINE_CHARACTERS or not isinstance(value, dict | list):
        return inline
    inner = indent + "  "
    if isinstance(value, dict):
        lines = [f"{json.dumps(key)}: {_lay_out(each, inner)}" for key, each in value.items()]
    else:
        lines = [_lay_out(each, inner) for each in value]
    return f"{inline[0]}\n{inner}" + f",\n{inner}".join(lines) + f"\n{indent}{inline[-1]}"


def _schema(name: str, schema: Json) -> Iterator[str]:
    yield f'<h3 id="{escape(name)}">{escape(name)}</h3>'
    yield f"<p>{_prose(schema.get('description', ''))}</p>"
    yield _table(
        (key, _type(field) + ("" if key in schema["required"] else "; optional"))
        for key, field in schema["properties"].items()
    )


def _type(schema: Json) -> str:
    if "$ref" in schema:
        return _link(schema["$ref"].rpartition("/")[2])
    if "anyOf" in schema:
        return " or ".join(map(_type, schema["anyOf"]))
    if "enum" in schema:
        return " or ".join(f"<code>{escape(str(value))}</code>" for value in schema["enum"])
    name = _prose(schema.get("title") or schema.get("type", "any"))
    if part := schema.get("items") or schema.get("additionalProperties"):
        name += f" of [{_type(part)}]"
    bounds = [
        text.format(schema[key])
        for key, text in _BOUNDS.items()
        if abs(schema.get(key, _UNBOUNDED)) < _UNBOUNDED
    ]
    return f"{name} ({', '.join(bounds)})" if bounds else name


def _link(name: str) -> str:
    return f'<a href="#{escape(name)}">{escape(name)}</a>'


def _prose(text: str) -> str:
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text))


def _table(rows: Iterable[tuple[str, str]]) -> str:
    lines = (f"<tr><td><code>{escape(key)}</code><td>{html}" for key, html in rows)
    return f"<table>{''.join(lines)}</table>"
