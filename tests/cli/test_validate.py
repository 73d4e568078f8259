"""validate against xmllint, and compare."""
import gzip
import random
import re
import subprocess
import tarfile

import pytest
from program import CORPUS, MAME, ask, command, needs_corpus, needs_mame, run, write

DTD = """<!ELEMENT r (h?, a*, b*)><!ELEMENT h (#PCDATA)><!ELEMENT a (c, (d | e)+)><!ELEMENT b EMPTY>
<!ELEMENT c (#PCDATA | e)*><!ELEMENT d EMPTY><!ELEMENT e ANY>
<!ATTLIST a n NMTOKEN #REQUIRED t (x | y) #IMPLIED f CDATA #FIXED "1">"""
GOOD = '<a n="1" t="x"><c>text<e/></c><d/><e><b/></e></a>\n'
FAULTS = {"<zz/>": "zz", '<a><c/><d/></a>': "required attribute n",
          '<a n="1" t="z"><c/><d/></a>': '(x|y), but found "z"',
          '<a n="1" u=""><c/><d/></a>': "found u", '<a n="1"><d/><c/></a>': "<c>", '<a n="1"><c/></a>': "found the end",
          '<a n="1"><c/><d>x</d></a>': "no text", '<a n="1" f="2"><c/><d/></a>': '"1", but found "2"', "<b/>": "<a>"}


def xmllint_accepts(file, *options):
    return subprocess.run(["xmllint", "--noout", "--nonet", *(options or ["--valid"]), file],
                          capture_output=True).returncode == 0


@pytest.mark.parametrize("fault", FAULTS)
def test_one_fault_among_many_records_is_found(tmp_path, fault):
    dtd = write(tmp_path / "r.dtd", DTD)
    file = write(tmp_path / "a.xml", f"<r>\n{GOOD * 9000}{fault}\n{GOOD * 9000}<b/></r>")
    assert not xmllint_accepts(file, "--dtdvalid", dtd)
    run("sketch", file, "--size", "50K", "-o", tmp_path / "a.srk")
    for source in [[file, "--exact"], [file], [tmp_path / "a.srk"]]:
        verdict = ask("validate", *source, "--dtd", dtd, status=1)
        assert not verdict["valid"] and any(FAULTS[fault] in one["problem"] for one in verdict["violations"])
    assert ask("validate", file, "--exact", "--dtd", dtd, status=1)["violations"][0]["line"] in (9002, 9003)


def test_order_across_pieces_and_in_a_sample(tmp_path):
    dtd = write(tmp_path / "r.dtd", DTD)
    for content, status in [(GOOD * 200000 + "<b/>" * 2500000, 0), ("<b/>" * 2500000 + GOOD * 200000, 1)]:
        file = write(tmp_path / "a.xml", f"<r>{content}</r>")
        run("validate", file, "--dtd", dtd, "--exact", "--threads", 2, status=status)
        verdict = ask("validate", file, "--dtd", dtd, "--size", "20K", status=status)
        assert [one["file"] for one in verdict["violations"]] == [str(file)] * status


def test_a_composed_tree(example, tmp_path):
    job = ["validate", "--topology", example / "cluster.yaml"]
    stricter = (example / "orders.dtd").read_text().replace("(region | xi:include | order)*", "(region?, order*)")
    for way in [[], ["--exact"], ["--size", "50K"]]:
        assert ask(*job, *way, ranks=3)["valid"]
        assert not ask(*job, *way, "--dtd", write(tmp_path / "s.dtd", stricter), status=1)["valid"]
    assert "--dtd" in run("validate", write(tmp_path / "a.xml", "<a/>"), status=2).stderr


@needs_corpus
@pytest.mark.parametrize("name, record", [("medline", b"<PMID "), ("mondial", b"<city ")])
def test_the_tester_over_a_hundred_seeds(tmp_path, name, record):
    dtd = write(tmp_path / f"{name}.dtd", (CORPUS / f"{name}.dtd").read_bytes())
    xml = gzip.decompress((CORPUS / f"{name}.xml.gz").read_bytes())
    valid = write(tmp_path / "valid.xml", xml)
    assert xmllint_accepts(valid, "--dtdvalid", dtd) and ask("validate", valid, "--dtd", dtd, "--exact")["valid"]
    places = [match.start() for match in re.finditer(record, xml)]
    for seed in range(100):
        options = ["--dtd", dtd, "--size", "200K", "--nodes", 200, "--seed", seed]
        run("validate", valid, *options)
        damaged = bytearray(xml)
        for at in sorted(random.Random(seed).sample(places, len(places) // 100), reverse=True):
            damaged[at:at] = [b"<name/><name/>", b"<Year>1</Year>"][name == "medline"] + b"<PMID/>" * (seed % 2)
        run("validate", write(tmp_path / "damaged.xml", bytes(damaged)), *options, status=1)


@needs_mame
def test_the_mame_folder():
    lists = sorted(MAME.glob("*.xml"))
    assert subprocess.run(["xmllint", "--noout", "--valid", *lists]).returncode == 0
    assert ask("validate", *lists, "--exact")["valid"] and ask("validate", *lists)["valid"]


# What xmllint says of the constraints that validate does not check.
UNCHECKED = re.compile(rb"\bID|IDREF|ENTIT|[Nn]otation|NOTATION|standalone|Redefinition|duplicate|same entity|"
                       rb"default value|determinist|Entity|PEReference|preserve|enumerated set")


@needs_corpus
def test_the_w3c_suite(tmp_path):
    with tarfile.open(CORPUS / "xmlconf.tar.xz") as archive:
        archive.extractall(tmp_path)
    agreed = {0: 0, 1: 0}
    for file in sorted(tmp_path.rglob("*.xml")):
        if not re.search(r"/(in)?valid/", str(file)) or "/out/" in str(file) or "1.1" in str(file):
            continue
        reference = subprocess.run(["xmllint", "--noout", "--nonet", "--valid", file], capture_output=True)
        status = subprocess.run(command("validate", file, "--exact"), capture_output=True).returncode
        if status > 1 or (status == 0 and reference.returncode != 0 and UNCHECKED.search(reference.stderr)):
            continue  # external entities, fifth-edition names in a DTD, and no DTD at all
        assert status == (reference.returncode != 0), (file, reference.stderr)
        agreed[status] += 1
    print("valid and invalid cases that agree:", agreed)
    assert agreed[0] > 300 and agreed[1] > 30


def test_compare(example, tmp_path):
    north = (example / "north.xml").read_text()
    for seed in range(10):
        run("sketch", example / "north.xml", "--seed", seed, "--size", "50K", "-o", tmp_path / f"{seed}.srk")
        same = ask("compare", tmp_path / "0.srk", tmp_path / f"{seed}.srk")
        assert same["indistinguishable"] and same["distance"]["low"] == 0
    assert ask("compare", example / "east.xml", example / "west.xml")["indistinguishable"]

    changed = write(tmp_path / "b.xml", north.replace("China", "Chile").replace("date>", "day>"))
    found = ask("compare", tmp_path / "0.srk", changed)
    truth = ask("compare", example / "north.xml", changed, "--nodes", 200000)["distance"]
    assert truth["low"] == truth["high"] and 0 < found["distance"]["low"] < truth["low"] < found["distance"]["high"]
    assert {(one["path"], one["change"]) for one in found["paths"]} == {("/region/order/day", "appeared"),
                                                                        ("/region/order/date", "vanished")}
    assert {one["value"] for one in found["values"]} == {"China", "Chile"} and not found["indistinguishable"]


def test_stats_from_the_command_line(example, tmp_path):
    words = [write(tmp_path / f"{i}.txt", part) for i, part in enumerate(["00", "0", "1", "11"])]
    rows = ask("stats", "--words", *words, "-k", 2, "-p", 2, ranks=4)["rows"]
    assert {tuple(row["pattern"]): row["density"] for row in rows}["00", "01"] == pytest.approx(2 / 15)
    orders = ask("stats", example / "north.xml", "-k", 2, "--root", "order")
    assert "order[channel=web](country=U.K., sales), order" in orders["rows"][0]["pattern"]
    assert 0.8 < orders["mass_left_out"] < 0.95
