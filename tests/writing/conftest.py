"""A small bot, and a stand-in for a language model's server on loopback."""

import csv
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from dialact_training.recipe import read_recipe
from dialact_training.writing import Endpoint, write_examples

RECIPE = """
name = "bikes"
about = "A bicycle repair shop, on 020 7946 0321"
language = "en-GB"
data = ["train.csv"]
ontology = "ontology.toml"
[slots]
part = "list"
day = "date"
name = "text"
phone = "digits"
ticket = { pattern = "[A-Z]{2}[0-9]{3}" }
"""
ONTOLOGY = """
[part]
brakes = []
tyre = ["inner tube"]
"""
TRAIN = """text,intent,system_act
book a repair,book,
fix my [brakes](part) on [Monday](day),book,
ring me on [07700 900461](phone) or mail ada@lovelace.org about a service,book,
is my bicycle ready to collect,status,
what is happening with job [AB123](ticket),status,
[Friday](day),inform,request(day)
it's [Ada](name),inform,request(name)
do you sell tents,null,
"""
FIRST_LINES = {"book": "direct: could you squeeze my bike in", "status": "direct: any news for me"}


class StandIn(HTTPServer):
    """Replies with `script`'s (status, headers, body) in turn, and then from `lines`, by task."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script, self.requests, self.lines = [], [], dict(FIRST_LINES)

    @staticmethod
    def completion(text, finish_reason="stop"):
        message = {"role": "assistant", "content": text, "refusal": None}
        choice = {"index": 0, "message": message, "finish_reason": finish_reason}
        return 200, {}, {"id": "chatcmpl-1", "object": "chat.completion", "choices": [choice]}

    def reply(self, body):
        if self.script:
            step = self.script.pop(0)
            return step() if callable(step) else step
        opening = body["messages"][1]["content"].partition(".")[0]
        task = "null" if "NONE" in opening else "answers" if "answer" in opening else None
        return self.completion(self.lines.get(task or opening.split()[-1], ""))


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.requests.append((self.path, self.headers, body))
        if (reply := self.server.reply(body)) is None:
            return  # hangs up
        status, headers, content = reply
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(content)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with StandIn() as stand_in:
        thread = threading.Thread(target=stand_in.serve_forever, args=(0.005,))
        thread.start()
        yield stand_in
        stand_in.shutdown()
        thread.join()


class Project:
    def __init__(self, folder, server):
        self.folder, self.server, self.output = folder, server, folder / "written.csv"
        for name, text in (
            ("recipe.toml", RECIPE),
            ("ontology.toml", ONTOLOGY),
            ("train.csv", TRAIN),
        ):
            (folder / name).write_text(text)

    def write(self, count=50):
        recipe = read_recipe(self.folder / "recipe.toml")
        return write_examples(recipe, self.output, Endpoint(self.server.url, "writer"), count)

    def rows(self):
        with self.output.open(encoding="utf-8-sig", newline="") as file:
            return [tuple(row[:3]) for row in csv.reader(file)][1:]

    def sent(self):
        return [[each["content"] for each in body["messages"]] for *_, body in self.server.requests]


@pytest.fixture
def project(tmp_path, server):
    return Project(tmp_path, server)
