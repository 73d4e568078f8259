"""`extract`, against lxml and as other tools read what it writes."""
import csv
import datetime
import gzip
import io
import json
import resource
import subprocess

import pytest
from lxml import etree
from program import CORPUS, command, needs_corpus, run, write
from readers import read_parquet

SHOP = """<shop name="s"><info>first</info>
<item id="1" zip="0501" on="2024-01-31" ok="true"><price>2.50</price><tag k="colour" v="red"/><tag k="size" v="4"/>
  <line n="1"><sku>a|b</sku><part>x</part><part>y</part></line><line n="2"/></item>
<item id="9007199254740993" zip="10115" on="NA" ok="FALSE"><price>3</price><tag k="colour" v="=1+1"/>
  <note>Très <i>bon</i>, "oui"</note></item>
</shop>"""


def table(*arguments, **options):
    return list(csv.reader(io.StringIO(run("extract", *arguments, "--verbatim", **options).stdout, newline="")))


def objects(*arguments, **options):
    return [json.loads(line) for line in run("extract", *arguments, "--format", "jsonl", **options).stdout.splitlines()]


@pytest.fixture
def shop(here):
    return write(here / "shop.xml", SHOP)


@pytest.fixture(scope="module")
def large(module_folder):
    """Enough for threads and ranks to cut, with a comment of false records in the middle."""
    def rows(first, end):
        return "".join(f'<e id="{i}"><t>{"word " * 20}</t></e>\n' for i in range(first, end))
    return write(module_folder / "large.xml", f"<r>{rows(0, 150000)}<!--{rows(0, 80000)}-->{rows(150000, 300000)}</r>")


def test_every_field_is_a_typed_column(shop):
    done = run("extract", shop, "-o", "a.parquet")
    assert "--base /shop/item/line/part" in done.stderr
    found = read_parquet("a.parquet")
    assert found.types == {"id": "integer", "zip": "text", "on": "date", "ok": "boolean", "price": "real",
                           "colour": "text", "size": "integer", "n": "list of integer", "sku": "list of text",
                           "note": "text"}
    assert found.rows == [
        {"id": 1, "zip": "0501", "on": datetime.date(2024, 1, 31), "ok": True, "price": 2.5, "colour": "red",
         "size": 4, "n": [1, 2], "sku": ["a|b", None], "note": None},
        {"id": 2**53 + 1, "zip": "10115", "on": None, "ok": False, "price": 3, "colour": "=1+1", "size": None,
         "n": [], "sku": [], "note": 'Très bon, "oui"'}]
    assert objects(shop) == [{**row, "on": row["on"] and str(row["on"])} for row in found.rows]


def test_selected_columns_have_the_types_of_their_expressions(shop):
    columns = ["@id as id", "../@name as shop", "price * 2 as twice", "count(line) as lines", "line/@n as n",
               "tag[@k='size']/@v as size", "price > 2.5 as dear", "$line as line", "string(@id) as text"]
    selections = [word for column in columns for word in ("--select", column)]
    assert objects(shop, "--where", "@zip = '0501'", *selections) == [
        {"id": 1, "shop": "s", "twice": 5.0, "lines": 2, "n": [1, 2], "size": 4, "dear": False, "line": 2, "text": "1"}]


def test_csv_joins_lists_guards_formulas_and_says_so(shop):
    done = run("extract", shop, "--select", "line/sku | line/@n as all", "--select", "tag[1]/@v as v",
               "--select", "note")
    assert done.stdout == '\ufeffall,v,note\n1|a|b|2,red,\n,\'=1+1,"Très bon, ""oui"""\n' and "hold a |" in done.stderr


def test_a_key_that_comes_twice_makes_a_list_and_rare_keys_share_a_column(here):
    tags = "".join(f'<n><tag k="common" v="{i}"/><tag k="key{i % 150}" v="x"/></n>' for i in range(300))
    write(here / "a.xml", f'<r>{tags}<n/><n/><n><tag k="common" v="1"/><tag k="common" v="2"/></n></r>')
    rows = objects("a.xml", "--base", "n")
    assert [row["common"] for row in rows[-4:]] == [[299], [], [], [1, 2]]
    for i, row in enumerate(rows[:300]):
        assert {**json.loads(row.pop("other_tag") or "{}"), **{key: value for key, value in row.items() if value}} == {
            "common": [i], f"key{i % 150}": "x"}


def test_the_options_for_numbers_make_columns_of_floats(here):
    write(here / "a.xml", '<d><r z="0501"><a>1.234</a><b>1,5</b><n>7</n></r><r z="1"><a>12</a><b>2.000,25</b></r></d>')
    expected = [{"z": "0501", "a": 1234, "b": 1.5, "n": 7}, {"z": "1", "a": 12, "b": 2000.25, "n": None}]
    rule = ["--decimal-comma", "--thousands", "."]
    assert objects("a.xml", *rule) == expected
    assert objects("a.xml", *rule, "--select", "a") == [{"a": 1234}, {"a": 12}]
    assert "may part thousands" in run("extract", "a.xml", "--decimal-comma", status=2).stderr


def test_stray_text_does_not_fold_fields_into_one(here):
    write(here / "a.xml", "<d><r><p>,<lat>52</lat><lon>13</lon></p></r><r><p><lat>4</lat><lon>811</lon></p></r></d>")
    assert [(row["lat"], row["lon"]) for row in objects("a.xml")] == [(52, 13), (4, 811)]


def test_other_records_and_unaligned_lists_get_a_note(here, shop):
    write(here / "f/a.xml", '<d><r id="1"/><r id="2"/><r id="3"/><s n="1"/><s n="2"/></d>')
    write(here / "f/b.xml", '<export><r id="4"/></export>')
    assert "main record is /d/r: 2 /d/s, 1 /export/r." in run("extract", "f", "-q").stderr
    assert "not aligned" in run("extract", shop, "--select", "line/@n", "--select", "line/sku").stderr
    assert run("extract", shop, "--select", "tag/@k", "--select", "tag/@v", "-q").stderr == ""
    write(here / "bar.xml", "<d><r><a>x|y</a></r><r><a>z</a><a>w</a></r></d>")
    assert "hold a |" in run("extract", "bar.xml").stderr


def test_a_pipe_has_text_columns_unless_a_schema_is_given(shop):
    pipe = {"stdin": gzip.compress(SHOP.encode())}
    assert objects("-", "--base", "item", "--select", "price", **pipe) == [{"price": "2.50"}, {"price": "3"}]
    several = run("extract", "-", "--base", "item", "--select", "line/@n", "--format", "jsonl", status=2, **pipe)
    assert "standard input:2" in several.stderr and "(line/@n)[1]" in several.stderr and several.stdout == ""
    assert "--schema" in run("extract", "-", status=2, **pipe).stderr
    run("sketch", shop, "-o", "shop.srk")
    assert objects("-", "--schema", "shop.srk", **pipe) == objects(shop)


@pytest.mark.parametrize("old, new, message", [
    ('<price>3<', '<price>3 kg<', 'other.xml:4: the column "price" has the value "3 kg"'),
    ('<price>3</price>', '<price>3</price><price>4</price>', "has a second value"),
    ('<price>3</price>', '<weight>3</weight>', "the data has /shop/item/weight"),
    ('<line n="2"/>', '<line n="2">more</line>', 'no column for line/text(), which is "more"'),
    ('<price>3</price>', '<price>3</price>stray', 'which is "stray"'),
    ('v="4"/>', 'v="4">5</tag>', 'which is "5"'),
    ('k="size"', 'k="shape"', 'no column for the keys of {"shape":"4"}')])
def test_what_does_not_fit_a_schema_is_an_error_and_leaves_no_file(here, shop, old, new, message):
    run("sketch", shop, "-o", "shop.srk")
    write(here / "other.xml", SHOP.replace(old, new))
    assert message in run("extract", "other.xml", "--schema", "shop.srk", "-o", "a.parquet", status=2).stderr
    assert sorted(path.name for path in here.iterdir()) == ["other.xml", "shop.srk", "shop.xml"]


@pytest.mark.parametrize("threads, ranks", [(1, 0), (2, 0), (5, 0), (1, 2), (2, 3)])
def test_rows_come_in_document_order(here, large, threads, ranks):
    write(here / "z.xml.gz", gzip.compress(b'<r><e id="-1"/></r>'))
    found = table("z.xml.gz", large, "--base", "e", "--select", "@id", "--threads", threads, ranks=ranks)
    assert found == [["@id"], *[[str(i)] for i in range(-1, 300000)]]


def test_a_launcher_writes_a_folder_of_parts_whole_or_not_at_all(here, large):
    for ranks, parts in [(4, 3), (1, 1)]:
        run("extract", large, "-o", "out.parquet", ranks=ranks)
        assert len(list((here / "out.parquet").glob("part-0000?.parquet"))) == parts  # one cut is in the comment
        assert [row["id"] for row in read_parquet("out.parquet").rows] == list(range(300000))
    write(here / "cut.xml", "<r><e id='1'>")
    run("extract", large, "cut.xml", "--base", "e", "--select", "@id", "-o", "bad.csv", ranks=2, status=3)
    write(here / "mine/letter.txt", "")
    assert "something else" in run("extract", large, "-o", "mine", ranks=2, status=2).stderr
    assert sorted(path.name for path in here.iterdir()) == ["cut.xml", "mine", "out.parquet"]


@pytest.mark.parametrize("ranks, limit", [(0, None), (3, None), (0, 25000), (4, 7)])
def test_included_shards_come_at_their_inclusions(example, ranks, limit):
    composed = etree.parse(example / "world.xml")
    composed.xinclude()
    expected = [[order.get("id"), order.getparent().get("name")] for order in composed.iter("order")]
    found = table("--topology", example / "cluster.yaml", "--base", "order", "--select", "@id", "--select", "../@name",
                  *(["--limit", limit] if limit else []), ranks=ranks)
    assert found[1:] == expected[:limit]


@pytest.mark.parametrize("ranks", [0, 2])
def test_a_limit_stops_the_reading(here, large, ranks):
    write(here / "cut.xml", large.read_bytes() + b"<broken")
    assert table("cut.xml", "--base", "e", "--select", "@id", "--limit", 2, ranks=ranks) == [["@id"], ["0"], ["1"]]
    assert table("cut.xml", "--base", "e", "--select", "@id", "--limit", 0, ranks=ranks) == [["@id"]]


def test_a_limit_takes_the_types_from_as_much_as_it_reads(here):
    rows = f'<e n="1"><t>{"x" * 1000}</t></e>' * 70000
    write(here / "a.xml", f'<r>{rows}<e n="late" more="2"/>{rows}<broken')
    assert objects("a.xml", "--limit", 1) == [{"n": 1, "t": "x" * 1000}]
    assert objects("a.xml", "--where", "@more", "--limit", 1) == [{"n": "late", "more": 2, "t": None}]


def test_keep_going_writes_no_row_of_a_bad_file(here):
    for name, end in [("a", "</r>"), ("b", "<"), ("c", "</r>")]:
        write(here / f"{name}.xml", f"<r>{f'<e>{name}</e>' * 20000}{end}")
    assert table(".", "--base", "e", "--select", ".", "--keep-going")[1:] == [["a"]] * 20000 + [["c"]] * 20000
    assert "not a number" in run("extract", ".", "--base", "e", "--select", ". + 1", "--keep-going", status=2).stderr


def test_the_first_bad_value_is_named_on_any_threads(here, large):
    for threads in (1, 4):
        failed = run("extract", large, "--base", "e", "--select", "if(@id >= 200000, t, 0) + 1", "--threads", threads,
                     "-o", "a.csv", status=2)
        assert "large.xml:280001: " in failed.stderr and not (here / "a.csv").exists()


def test_a_full_disk_is_an_error_and_a_closed_pipe_is_none(here, large):
    def small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10**6, 10**6))
    done = run("extract", large, "--threads", 3, "-o", "a.csv", status=3, preexec_fn=small_files)
    assert "cannot write" in done.stderr
    assert not list(here.iterdir())
    with subprocess.Popen(command("extract", large, "--threads", 3), stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"id,t\n"
        process.stdout.close()
        assert process.wait(60) == 0


def test_a_sketch_gives_its_sample_with_weights(here, large):
    run("sketch", large, "--size", "600K", "-o", "a.srk")
    rows = objects("a.srk")
    assert 1000 < len(rows) < 10000 and [row["id"] for row in rows] == sorted(row["id"] for row in rows)
    assert sum(row["weight"] for row in rows) == pytest.approx(300000, rel=0.1)
    assert "does not know $line" in run("extract", "a.srk", "--select", "$line", status=4).stderr


def subset(*arguments, **options):
    return etree.fromstring(run("extract", *arguments, "--format", "xml", **options).stdout.encode())


def test_a_subset_keeps_ancestors_namespaces_and_defaults(here):
    write(here / "a.xml", """<?xml version="1.0" encoding="ISO-8859-1"?>
        <!DOCTYPE r [<!ENTITY e "é"><!ATTLIST m:a d CDATA "x">]>
        <r xmlns="urn:r" xmlns:m="urn:m" v="1"><head/><g n="1"><m:a>&e; & <![CDATA[&]]><m:a/></m:a><b/></g>
        <g n="2"/><g n="3"><m:a d="y"/></g></r>""".encode("latin-1"))
    expected = """<r xmlns="urn:r" xmlns:m="urn:m" v="1">\n<g n="1">\n<m:a d="x">é &amp; &amp;<m:a d="x"/></m:a>\n</g>
<g n="3">\n<m:a d="y"/>\n</g>\n</r>"""
    assert etree.tostring(subset("a.xml", "--base", "a"), encoding="unicode") == expected
    assert etree.tostring(subset("a.xml", "--base", "a[@d = 'z']")) == b'<r xmlns="urn:r" xmlns:m="urn:m" v="1">\n</r>'


@pytest.mark.parametrize("documents, base, tags", [
    (["<r><a/></r>", "<r><a/></r>"], "a", "r a a"), (["<a><b/></a>"], "a", "a b"),
    (["<a/>", "<a/>"], "a", "records a a"), (['<r xmlns="u"><a/></r>', "<s><a/></s>"], "a", "{u}r {u}a s a")])
def test_a_subset_of_several_documents_has_one_root(here, documents, base, tags):
    names = [write(here / f"{i}.xml", xml) for i, xml in enumerate(documents)]
    assert [element.tag for element in subset(*names, "--base", base).iter()] == tags.split()


def test_a_subset_is_the_same_on_any_threads_and_replaces_only_a_subset(here, large):
    arguments = ["extract", large, "--where", "@id mod 3 = 0", "-o"]
    run(*arguments, "a.xml", "--threads", 1)
    alone = (here / "a.xml").read_bytes()
    run(*arguments, "a.xml", "--threads", 4)
    assert (here / "a.xml").read_bytes() == alone and len(etree.fromstring(alone)) == 100000
    run(*arguments, write(here / "mine.xml", "<mine/>"), status=2)


@needs_corpus
@pytest.mark.parametrize("name, record, paths", [
    ("medline.xml.gz", "MedlineCitation", ["PMID", "Article/ArticleTitle", "Article/AuthorList/Author/LastName"]),
    ("osm.xml.gz", "way", ["@id", "nd/@ref", "tag[@k='name']/@v"]),
    ("posts.xml.gz", "row", ["@Id", "@Body", "@Tags"])])
def test_real_files_give_what_lxml_gives(name, record, paths):
    def text(found):
        return (found if isinstance(found, str) else "".join(found.itertext())).strip(" \t\r\n")
    expected = [["|".join(map(text, element.xpath(path))) for path in paths]
                for element in etree.parse(gzip.open(CORPUS / name)).iter(record)]
    selections = [word for path in paths for word in ("--select", path)]
    assert table(CORPUS / name, "--base", record, *selections)[1:] == expected
