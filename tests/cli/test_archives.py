"""An archive gives the answer of its folder, or a message. It is never read in part, or twice."""
import gzip
import os
import subprocess
import zipfile

import pytest
from packing import tar, zipped
from program import ask, command, estimates, run, write


def rows(count):
    return b"<r>" + b"<a/>" * count + b"</r>"


PARTS = {"a.xml": rows(1), "b.xml": rows(10), "c.xml": rows(100)}


@pytest.fixture(params=["file", "pipe"])
def count_of(request, tmp_path):
    """The count of an archive, or the message that refuses it. A file can be searched, and a pipe cannot."""
    def count(packed):
        source = write(tmp_path / "archive", packed) if request.param == "file" else "-"
        done = subprocess.run(command("query", source, "--base", "//a", "--format", "csv", "-q"),
                              input=packed if source == "-" else b"", capture_output=True)
        assert done.returncode in (0, 3), done.stderr
        return done.stderr.decode() if done.returncode else int(done.stdout.splitlines()[1].split(b",")[0])
    return count


def without_magic(packed):
    header = bytearray(packed[:148] + b" " * 8 + packed[156:257] + bytes(255))
    header[148:156] = b"%06o\0 " % sum(header)
    return bytes(header) + packed[512:]


def test_an_archive_that_lost_a_member_is_refused(count_of):
    whole = zipped(PARTS)
    second = whole.find(b"PK\3\4", 4)
    pax = tar({"x" * 120 + ".xml": b"\n" * 5000 + PARTS["a.xml"], "b.xml": PARTS["b.xml"]})
    for damaged in [tar(PARTS)[:1024], gzip.compress(tar(PARTS)[:2048]), pax[:512] + b"x" + pax[513:],
                    whole[:second] + b"XX" + whole[second + 2:], whole[:-22],
                    tar(PARTS)[:1024] + bytes(1024) + tar(PARTS)[2048:]]:
        assert "cannot read the archive" in count_of(damaged)


def test_a_zip_of_zips_that_is_cut_anywhere_is_refused(count_of):
    inner = zipped({"a.xml": rows(10)})
    whole = zipped({f"{i}.zip": inner for i in range(5)}, zipfile.ZIP_STORED)
    assert count_of(whole) == 50
    after_a_member = whole.find(inner, len(whole) // 3) + len(inner)
    for size in [after_a_member, *range(40, len(whole), 37)]:
        assert "archive" in count_of(whole[:size]), size


def test_a_download_that_ends_in_zeros_is_refused(count_of):
    members = {f"{i}.xml": rows(2000) for i in range(10)}
    for whole in [tar(members), zipped(members, zipfile.ZIP_STORED), gzip.compress(tar(members), 0)]:
        assert count_of(whole) == 20000
        for kept in [8704, 8704 * 5, len(whole) // 2]:  # the first two are between the tar's members
            assert isinstance(count_of(whole[:kept].ljust(len(whole), b"\0")), str), kept


def test_zeros_are_no_padding_because_the_size_is_round(count_of):
    assert "seem lost" in count_of(tar(PARTS)[:2048].ljust(1 << 17, b"\0"))


def test_joined_archives_are_refused(count_of):
    for joined in [tar(PARTS) * 2, tar(PARTS) + tar({"d.xml": rows(1)}), zipped(PARTS) * 2,
                   zipped(PARTS) + zipped({"d.xml": rows(1)})]:
        assert "cannot read the archive" in count_of(joined)


@pytest.mark.filterwarnings("ignore:Duplicate name")
@pytest.mark.parametrize("pack", [tar, zipped])
def test_an_updated_member_is_refused(count_of, pack):
    assert '"a.xml" twice' in count_of(pack([("a.xml", rows(10)), ("./a.xml", rows(11))]))
    assert count_of(pack([("a.xml", rows(10)), ("notes.txt", b"old"), ("notes.txt", b"new")])) == 10


def test_unusual_archives_are_read(count_of):
    assert count_of(tar({"BZh1.xml": PARTS["b.xml"]})) == 10
    assert count_of(without_magic(tar(PARTS))) == 111
    assert count_of(zipped({"d/": b"", **PARTS}) + bytes(900_000)) == 111
    assert count_of(zipped(PARTS, comment=b"c" * 65535)) == 111
    assert count_of(zipped({"ä.xml": PARTS["b.xml"]}).replace("ä".encode(), b"\xff\xfe")) == 10
    assert count_of(zipped({**PARTS, **{f"{i}/": b"" for i in range(66000)}})) == 111


def test_a_folder_its_tar_and_its_zip_agree(here, count_of):
    files = {"d/a.xml": rows(1), "d/sub/b.osm": rows(10), "d/c.xml.gz": gzip.compress(rows(100)),
             "d/inner.zip": zipped({"e.xml": rows(1000), ".git/f.xml": rows(7)}), "d/page.html": rows(7),
             "d/.ipynb_checkpoints/a.xml": rows(7), "d/._a.xml": b"\0", "d/.old.zip": zipped(PARTS)}
    for name, content in files.items():
        write(here / name, content)
    assert estimates(ask("query", "d", "--base", "//a")) == {(): [1111]}
    assert count_of(tar(files)) == count_of(zipped(files)) == 1111


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_a_link_to_data_that_is_not_read_under_its_name_is_refused(here, count_of, link):
    write(here / "d/a.xml", rows(1))
    link(write(here / "outside.xml", rows(10)) if link is os.symlink else "d/a.xml", "d/b.xml")
    [count] = estimates(ask("query", "d", "--base", "//a"))[()]

    def packed(*options):
        return subprocess.run(["tar", "-c", "--sort=name", *options, "d"], capture_output=True, check=True).stdout
    assert "is only a link" in count_of(packed())
    assert count_of(packed("--dereference", "--hard-dereference")) == count  # as the message advises


def test_the_way_to_a_packed_folder_may_be_hidden(here, count_of):
    write(here / "home/.local/d/a.xml", rows(10))
    write(here / "home/.local/d/.old/a.xml", rows(7))
    assert count_of(subprocess.run(["tar", "-c", "home/.local/d"], capture_output=True, check=True).stdout) == 10


def test_an_answer_names_what_may_hold_xml_and_was_not_read(here):
    write(here / "d/a.xml", rows(1))
    write(here / "d/b.7z", b"7z\xbc\xaf\x27\x1c")
    write(here / "hidden.tar", tar({"a.xml": rows(1), ".cache/b.xml": rows(1)}))
    os.symlink("/elsewhere", "more")
    subprocess.run(["tar", "-cf", "link.tar", "d/a.xml", "more"], check=True)
    for source, unread in [("d", "b.7z"), ("hidden.tar", ".cache/b.xml"), ("link.tar", "more, which is only a link")]:
        run("sketch", source, "-o", "a.srk")
        assert unread in run("query", "a.srk", "--base", "//a", "-q").stdout
    assert "it is a 7z archive" in run("describe", "d/b.7z", status=3).stderr


def test_a_pipe_cannot_go_back_for_a_dtd():
    document = ("a.xml", b'<!DOCTYPE r SYSTEM "x.dtd"><r><a/><a v="1"/></r>')
    dtd = ("x.dtd", b'<!ATTLIST a v CDATA "5">')
    query = ["query", "-", "--base", "//a", "--sum", "@v"]
    assert estimates(ask(*query, stdin=tar([dtd, document]))) == {(): [6]}
    assert "comes after a document" in run(*query, stdin=tar([document, dtd]), status=3).stderr


def test_a_members_name_does_not_depend_on_the_locale(tmp_path):
    file = write(tmp_path / "a.zip", zipped({"ä.xml": PARTS["a.xml"]}))
    assert ask("describe", file, env={"LC_ALL": "C"})["shards"][0]["name"].endswith("a.zip/ä.xml")
