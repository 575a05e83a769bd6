import json
from textwrap import dedent

import pytest
import typer
from typer.testing import CliRunner

from dialact.cli.parse import parse as parse_command
from dialact.errors import GrammarError, TooLargeError
from dialact.rules.phoenix import Parser, format_extract, format_parse, read_grammar, read_sources


def frames(**slots):
    return "".join(
        f"FRAME: {name}\nNETS:\n" + "".join(f"\t[{net}]\n" for net in nets.split()) + ";\n"
        for name, nets in slots.items()
    )


def nets(**patterns):
    return "".join(
        f"[{name}]\n" + "".join(f"\t({each})\n" for each in text.split("|")) + ";\n"
        for name, text in patterns.items()
    )


def grammar_of(gra, slots=None, **files):
    return read_grammar({"frames": slots or frames(F="a"), "g.gra": gra, **files})


def parses(grammar, text):
    found = Parser(grammar).parse(text.split())
    return [" ".join(format_parse(parse).split()) for parse in found]


def run(*arguments, stdin=None):
    app = typer.Typer()
    app.command()(parse_command)
    return CliRunner().invoke(app, list(map(str, arguments)), input=stdin, catch_exceptions=False)


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


@pytest.mark.parametrize(
    ("pattern", "text", "expected"),
    [
        ("*x y", "x x y", ["F:[a] ( X Y )"]),
        ("+x y", "x x y", ["F:[a] ( X X Y )"]),
        ("+x y", "y", []),
        ("y *+x", "y", ["F:[a] ( Y )"]),
        ("y +*x", "y x x", ["F:[a] ( Y X X )"]),
        ("x y", "x unknown y", ["F:[a] ( X Y )"]),
        ("x y|z z", "x z y", []),
        ("<s> x </s>", "x unknown", ["F:[a] ( X )"]),
        ("<s> x </s>", "x x", []),
        ("*x *y", "unknown", []),
        ("x|x [a]", "x x", ["F:[a] ( X [a] ( X ) )"]),
        ("[a] y|x", "x y", ["F:[a] ( X )"]),
        ("x|[a] y", "x y y", ["F:[a] ( [a] ( [a] ( X ) Y ) Y )"]),
    ],
)
def test_patterns_match_as_in_phoenix(pattern, text, expected):
    assert parses(grammar_of(nets(a=pattern)), text) == expected


def test_most_words_win_then_fewest_slots_then_fewest_frames():
    gra = nets(a="x", b="y", c="x y", d="z", e="y z z")
    grammar = grammar_of(gra, frames(F="a b c d e", G="d"))
    assert parses(grammar, "x y z") == ["F:[c] ( X Y ) F:[d] ( Z )"]
    assert parses(grammar, "x y z z") == ["F:[a] ( X ) F:[e] ( Y Z Z )"]
    assert parses(grammar, "z") == ["F:[d] ( Z )", "G:[d] ( Z )"]


def test_a_slot_continues_the_sequence_that_ends_nearest_before_it():
    grammar = grammar_of(nets(a="p q r s", b="s t", c="u"), frames(F="a b c"))
    assert parses(grammar, "p q r s t u") == ["F:[a] ( P Q R S )"]


def test_function_words_do_not_count_and_priorities_order_ties():
    gra, slots = nets(a="the a x", b="x y", c="x y"), frames(F="a b c")
    assert parses(grammar_of(gra, slots), "the a x y") == ["F:[a] ( THE A X )"]
    for first, second in ("bc", "cb"):
        priorities = f"{first} 1\n{second} 2\n"
        grammar = grammar_of(gra, slots, function_words="THE\nA\n", NET_PRIORITIES=priorities)
        assert parses(grammar, "the a x y") == [f"F:[{first}] ( X Y )", f"F:[{second}] ( X Y )"]


def test_a_macro_means_its_definitions_below_the_use():
    gra = "[a]\n (M)\n (N)\nM\n (x)\nN\n (z M)\nM\n (y)\nUNUSED\n (w)\n;\n"
    grammar = grammar_of(gra)
    assert parses(grammar, "y") == ["F:[a] ( Y )"]
    assert parses(grammar, "z w y") == ["F:[a] ( Z Y )"]
    assert parses(grammar, "z x") == ["F:[a] ( X )"]


def test_extracted_form_keeps_concepts_and_values():
    gra = nets(a="[Trip] [Food] [b]", Trip="to [City]", City="new york", b="now")
    grammar = grammar_of(gra + nets(Food="[_sea_food__x]", _sea_food__x="fish"))
    (parse,) = Parser(grammar).parse(["to", "new", "york", "fish", "now"])
    expected = "F:[Trip].[City].NEW YORK \nF:[Food].sea food_x "
    assert format_extract(parse, grammar.leaf_concepts()) == expected


def test_a_folder_gives_every_file_that_the_grammar_needs(tmp_path):
    files = {
        "task.forms": "\ufeffFUNCTION: F %%0.4%%\r\n  NETS:\r\n  [a]\r\n;\r\n",
        "task.gra": b"# caf\xe9\r\n[a]\r\n  (%[names]%) #%%0.5%%\r\n#include lists/more\r\n;",
        "names.class": "  (ann)\n",
        "lists/more": "  (caf\u00e9)\n",
    }
    sources = read_sources(write(tmp_path, {**files, "notes.txt": "unrelated"}))
    assert sources.keys() == files.keys()
    assert parses(read_grammar(sources), "ann caf\u00e9") == ["F:[a] ( ANN ) F:[a] ( CAF\u00c9 )"]


def test_the_packed_copy_left_by_a_phoenix_build_is_harmless():
    grammar = grammar_of(nets(a="x"), **{"TASK.gra": nets(a="x")})
    assert parses(grammar, "x") == ["F:[a] ( X )"]


@pytest.mark.parametrize("target", ["../outside", "link"])
def test_includes_cannot_leave_the_folder(tmp_path, target):
    gra = f"[a]\n#include {target}\n;\n"
    write(tmp_path, {"outside": " (x)\n", "g/frames": frames(F="a"), "g/g.gra": gra})
    (tmp_path / "g/link").symlink_to(tmp_path / "outside")
    with pytest.raises(GrammarError, match=r"g\.gra:2: .* outside the grammar's folder"):
        read_sources(tmp_path / "g")


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"g.gra": "[a]\n (x)\n[b]\n (y)\n;"}, "g.gra:3: missing ';'"),
        ({"g.gra": "\n[a]\n (x)\n"}, "g.gra:2: missing ';'"),
        ({"g.gra": "[a]\n (x)\n ;\n;"}, "g.gra:3: the ';'"),
        ({"g.gra": "[a]\n (x\n;"}, "g.gra:2: expected a pattern"),
        ({"g.gra": "[a]\n(x)\n;"}, "g.gra:2: .* must be indented"),
        ({"g.gra": "[a]\n ([b])\n;"}, r"g.gra:2: net \[b\] is not defined"),
        ({"g.gra": "[a]\n (x)\n;\n[a]\n (y)\n;"}, "g.gra:4: .* already defined at g.gra:1"),
        ({"g.gra": "[a]\n (caf\ufffd)\n;"}, "g.gra:2: this is not UTF-8"),
        ({"g.gra": "[a]\n (%[b]%)\n;"}, "g.gra:2: cannot find the class file b.class"),
        ({"g.gra": "#include b"}, "g.gra:1: cannot find the included file b"),
        ({"g.gra": "#include b", "b": "\n#include g.gra"}, "b:2: include cycle"),
        ({"frames": "FRAME: F\nNETS:\n [a]\n"}, "frames:1: missing ';'"),
        ({"frames": "FRAME: F\n [a]\nFRAME: G\n;"}, "frames:3: missing ';'"),
        ({"frames": "NETS:\n [a]\n;"}, "frames:2: .* in no frame"),
        ({"g.gra": ""}, "frames:1: no frame lists a net"),
        ({"NET_PRIORITIES": "a high"}, "NET_PRIORITIES:1: expected"),
    ],
)
def test_a_mistake_is_reported_with_file_and_line(files, message):
    with pytest.raises(GrammarError, match=f"^{message}"):
        grammar_of(nets(a="x"), **files)


def test_mistakes_that_phoenix_lets_pass_are_warnings():
    grammar = grammar_of("[a]\n (visit London)\n (red) (blue)\n;\n", frames(F="a gone"))
    assert [text.split()[0] for text in grammar.warnings] == ["g.gra:2:", "g.gra:3:", "frames:4:"]
    assert parses(grammar, "visit london red blue") == ["F:[a] ( RED )"]


def test_includes_that_multiply_are_refused():
    files = {f"f{n}": f"#include f{n + 1}\n" * 2 for n in range(40)} | {"f40": "\n" * 5000}
    with pytest.raises(GrammarError, match="more than 1,000,000 lines"):
        grammar_of("#include f0", **files)


def test_deep_nesting_does_not_overflow_the_stack():
    chain = nets(a="[n0]", **{f"n{n}": f"[n{n + 1}]" for n in range(1100)}, n1100="x")
    assert parses(grammar_of(chain), "x")[0].count("(") == 1102


def test_macros_are_not_expanded():
    doubling = "".join(f"M{n}\n (*M{n + 1} M{n + 1})\n" for n in range(60))
    grammar = grammar_of(f"[a]\n (M0)\n{doubling}M60\n (x)\n;")
    assert parses(grammar, "x x x") == ["F:[a] ( X X X )"]


@pytest.mark.parametrize("pattern", ["x|x [a] *[a]", "x|[a] [a]", "+[b]", "+[c] x", "x"])
def test_highly_ambiguous_input_is_parsed(pattern):
    gra = nets(a=pattern, b="+x", c="*x", d="x")
    found = parses(grammar_of(gra, frames(F="a d", G="a d", H="a")), "x " * 60)
    assert 1 <= len(found) <= 10
    assert found[0].count("X") == 60


def test_input_past_the_limits_is_refused():
    with pytest.raises(TooLargeError, match="more than 1000"):
        parses(grammar_of(nets(a="x")), "x " * 1001)
    with pytest.raises(TooLargeError, match="too ambiguous"):
        parses(grammar_of(nets(a="+[b]", b="x")), "x " * 1000)


def test_the_command_reads_lines_as_the_c_program_does(tmp_path):
    write(tmp_path, {"frames": frames(F="a"), "g.gra": nets(a="[Food] food", Food="thai|tha-")})
    lines = "# note\nThai, +um+ tha- (food)?\n\nthai food.\n"
    assert run("--grammar", tmp_path, stdin=lines).stdout == dedent("""\
        PARSE_0:
        F:[a] ( [Food] ( THAI ) FOOD )\x20
        END_PARSE

        No parse

        """)
    assert "\nF:[Food].THAI \n" in run("--grammar", tmp_path, "--extract", "thai food").stdout


@pytest.mark.parametrize(("form", "flags"), [("parse", []), ("extract", ["--extract"])])
def test_the_command_prints_what_the_c_program_prints(resources, form, flags):
    folder = resources / "formats/phoenix/example"
    lines = (folder / f"expected_{form}.txt").read_text().splitlines(keepends=True)
    result = run("--grammar", folder, *flags, stdin=(folder / "sample_input").read_text())
    assert result.stdout == "".join(line for line in lines if not line.startswith(";;;"))


def test_the_defect_in_meetingline_is_found(resources):
    with pytest.raises(GrammarError, match=r"^MeetingLine\.gra:201: missing ';'"):
        read_grammar(read_sources(resources / "formats/phoenix/meetingline"))


def outline(lines):
    """Each slot's frame, name and words."""
    return [[part for part in line.split() if part[0] not in "[()"] for line in lines]


@pytest.mark.parametrize("name", ["example", "meetingline"])
def test_tied_parses_are_the_c_parsers(resources, name):
    folder = resources / "formats/phoenix" / name
    mended = {
        file: text.replace("\n[what_can_i_say]", "\n;\n[what_can_i_say]")
        for file, text in read_sources(folder).items()
    }
    parser = Parser(read_grammar(mended))
    cases = [json.loads(line) for line in (folder / "reference.jsonl").read_text().splitlines()]
    assert len(cases) == 200
    for case in cases:
        found = [format_parse(parse).split("\n") for parse in parser.parse(case["text"].split())]
        assert list(map(outline, found)) == list(map(outline, case["parses"])), case["text"]
