"""Runs the cases in cases/*.txt. Each is asked of a sketch and with --exact, and both must give what it expects.

    # A comment.
    input: <r><a g="x" v="1"/>          The document of the cases that follow. It goes on in indented lines.
      <a v="2"/></r>

    $ query input.xml --base //a --by @g --sum @v      The input is input.xml, and also - for standard input.
    ["x", 1]                            A row, in any order: its keys and then its values, which must be exact.
    [null, 2]

    $ query - --base //b
    error: //b matches nothing          The status is 2, and the message has these lines.
    never: --skip-non-numeric           The message does not have this.
"""
import dataclasses
import json
import shlex
from pathlib import Path

import pytest
from program import ask, run, write


@dataclasses.dataclass
class Case:
    place: str
    xml: str
    words: list
    rows: list = dataclasses.field(default_factory=list)
    error: list = dataclasses.field(default_factory=list)
    never: list = dataclasses.field(default_factory=list)


def read_cases(file):
    cases, xml = [], ""
    for number, line in enumerate(file.read_text().splitlines(), 1):
        kind, _, rest = line.partition(" ")
        if kind == "input:":
            xml = rest
        elif line.startswith("  "):
            xml += "\n" + line[2:]
        elif kind == "$":
            cases.append(Case(f"{file.name}:{number}", xml, shlex.split(rest)))
        elif kind == "error:":
            cases[-1].error.append(rest)
        elif kind == "never:":
            cases[-1].never.append(rest)
        elif line and kind != "#":
            cases[-1].rows.append(json.loads(line))
    return cases


CASES = [case for file in sorted(Path(__file__).parent.glob("cases/*.txt")) for case in read_cases(file)]


@pytest.mark.parametrize("way", [["--approximate"], ["--exact"]], ids=["sketch", "exact"])
@pytest.mark.parametrize("case", CASES, ids=[case.place for case in CASES])
def test_case(here, case, way):
    assert bool(case.rows) != bool(case.error), "a case expects rows or an error"
    write(here / "input.xml", case.xml)
    if case.error:
        message = run(*case.words, *way, stdin=case.xml.encode(), status=2).stderr
        assert "\n".join(case.error) in message
        assert not [text for text in case.never if text in message]
        return
    answer = ask(*case.words, *way, stdin=case.xml.encode())
    rows = [[*row["key"], *(value["estimate"] for value in row["values"].values())] for row in answer["rows"]]
    assert answer["exact"]
    assert len(rows) == len(case.rows) and all(row in rows for row in case.rows), rows
