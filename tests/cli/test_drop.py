"""Of a dropped field, and of all below a dropped element, only counts and lengths remain. Anywhere."""
import pytest
from program import ask, estimates, run, stored_bytes, write

DTD = '<!DOCTYPE r [<!ATTLIST u role CDATA "SECRET-default"><!ENTITY e "SECRET-entity">]>'
DROPS = ["@owner", "title", "@ssn", "@role", "pw", "note", "tag/@k", "field/text()", "born", "pin"]


def user(i):
    return (f'<u ssn="SECRET{i}"><pw>SECRET{i % 5}</pw><born>1931-07-{i % 28 + 1:02}</born><pin>{8675309 + i % 9}</pin>'
            f'<note by="SECRET">SECRET <b i="SECRET"><![CDATA[SECRET]]></b><!-- SECRET --><?pi SECRET?></note>'
            f'<tag k="SECRET{i % 3}" v="{i % 4}"/><field name="f{i % 2}">SECRET{i}</field><n>{i}</n></u>')


def users(count, prolog=""):
    return f'{prolog}<r owner="SECRET"><title>SECRET</title>{"".join(map(user, range(count)))}</r>'


def dropping(fields):
    return [word for field in fields for word in ("--drop", field)]


def leaks(folder, *source):
    """The outputs and files that have any dropped value."""
    run("report", *source, "-o", folder / "a.html")
    texts = {"report": (folder / "a.html").read_text()}
    for asked in [["describe", "--all"], ["describe", "--format", "json"], ["sample"], ["stats", "-k", "2"]]:
        done = run(asked[0], *source, *asked[1:])
        texts[" ".join(asked)] = done.stdout + done.stderr
    for file in [*folder.glob("*.srk"), *folder.glob("parts/*")]:
        texts[file.name] = stored_bytes(file).decode("latin-1")
    return [name for name, text in texts.items() if any(secret in text for secret in ["SECRET", "1931-07", "86753"])]


@pytest.mark.parametrize("count, options", [(20, []), (3000, ["--size", "60K"]),
                                            (3000, ["--size", "60K", "--record", "r"])])
@pytest.mark.parametrize("prolog", ["", DTD])
def test_nothing_remains(here, count, options, prolog):
    write(here / "a.xml", users(count, prolog).replace("SECRET <b", "&e; <b" if prolog else "SECRET <b"))
    run("sketch", "a.xml", *options, *dropping(DROPS), "--checkpoint", "parts", "-o", "a.srk")
    assert leaks(here, "a.srk") == leaks(here, "a.xml", *options, *dropping(DROPS)) == []


def test_the_search_for_leaks_finds_them(here):
    run("sketch", write(here / "a.xml", users(20)), "-o", "a.srk")
    assert {"report", "sample", "describe --all", "a.srk"} <= set(leaks(here, "a.srk"))


def test_counts_and_lengths_remain(here):
    write(here / "a.xml", users(300))
    run("sketch", "a.xml", *dropping(DROPS), "-o", "a.srk")
    query = ["--base", "//u[note/b/@i]", "--by", "field/@name", "--count", "--sum", "string-length(note)", "--sum",
             "string-length(@ssn)", "--sum", "tag/@v"]
    assert ask("query", "a.srk", *query) == ask("query", "a.xml", *query)


@pytest.mark.parametrize("way", [[], ["--from", "nodes"]])
@pytest.mark.parametrize("options", [["--by", "pw"], ["--by", "."], ["--by", "note/b/@i"], ["--max", "born"],
                                     ["--sum", "pin"], ["--by", "tag[@k='SECRET1']/@v"], ["--by", "pw = 'SECRET1'"]])
def test_a_query_of_dropped_text_is_refused(here, options, way):
    run("sketch", write(here / "a.xml", users(300)), *dropping(DROPS), "-k", 4, "-o", "a.srk")
    assert "--drop" in run("query", "a.srk", "--base", "//u", *options, *way, status=4).stderr


@pytest.mark.parametrize("ranks", [0, 2])
def test_a_file_below_a_dropped_element_of_another_is_dropped(here, ranks):
    write(here / "top.xml", '<top><n>1</n><vault><include href="users.xml"/></vault></top>')
    write(here / "users.xml", users(300))
    write(here / "t.yaml", "{shards: top.xml, children: [{shards: users.xml}]}")
    run("sketch", "--topology", "t.yaml", "--drop", "vault", "-o", "a.srk", ranks=ranks)
    assert leaks(here, "a.srk") == [] and estimates(ask("query", "a.srk", "--base", "//vault//u")) == {(): [300]}


def test_a_checkpoint_is_refused_where_it_would_hold_such_a_file(here):
    write(here / "top.xml", '<top><vault><include href="users.xml"/></vault></top>')
    write(here / "users.xml", users(3))
    job = ["sketch", "--topology", write(here / "t.yaml", "{shards: top.xml, children: [{shards: users.xml}]}"),
           "--checkpoint", "parts", "-o", "a.srk"]
    assert "--checkpoint would store" in run(*job, "--drop", "vault", status=2, ranks=2).stderr
    run(*job, "--drop", "r")
    assert leaks(here, "a.srk") == []


@pytest.mark.parametrize("text", ["a&SECRET;b", "From <SECRET@example.org>", "<SECRET>", "<a SECRET>"])
def test_the_reason_why_a_file_was_left_out_quotes_no_text(here, text):
    write(here / "a.xml", users(20))
    write(here / "bad.xml", f"<r><u><pw>{text}</pw></u></r>")
    run("sketch", "a.xml", "bad.xml", "--keep-going", *dropping(DROPS), "-o", "a.srk")
    assert leaks(here, "a.srk") == [] and "bad.xml" in ask("query", "a.srk", "--base", "//u")["left_out"][0]


def test_a_drop_that_matches_nothing_is_reported_even_when_quiet(here):
    said = run("sketch", write(here / "a.xml", users(2)), *dropping(["passwd", "pw"]), "-q", "-o", "a.srk").stderr
    assert "passwd" in said and "pw" not in said
