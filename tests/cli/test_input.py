"""Every form of input gives the clean file's answer, or a message with the file and the cause."""
import bz2
import gzip
import lzma
import os
import random
import resource
import subprocess
import zlib

import pytest
from lxml import etree
from packing import tar, zipped, zstd
from program import MAME, ask, command, estimates, needs_mame, run, write

NAMES = ["café", "naïve", "plain"]
ROWS = "".join(f'<a n="{NAMES[i % 3]}"><v>{random.Random(i).randrange(10**9)}</v></a>\n' for i in range(6000))
XML = f"<r>\n{ROWS}</r>\n".encode()
QUERY = ["--base", "//a", "--by", "@n", "-q"]
EXPECTED = {name: [2000] for name in NAMES}


PACKERS = {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress, "zst": zstd,
           "tar.gz": lambda data: tar({"a.xml": data, "README": b"hello"}, "w:gz"),
           "zip": lambda data: zipped({"d/ä.xml.gz": gzip.compress(data), "__MACOSX/._a.xml": b"\0"})}


@pytest.mark.parametrize("ending", PACKERS)
def test_packed_files_and_pipes(tmp_path, ending):
    packed = PACKERS[ending](XML)
    assert estimates(ask("query", write(tmp_path / "misnamed.dat", packed), *QUERY)) == EXPECTED
    assert estimates(ask("query", "-", *QUERY, stdin=packed)) == EXPECTED


@pytest.mark.parametrize("ending", ["gz", "bz2", "xz", "zst"])
def test_all_members_are_read(tmp_path, ending):
    packed = b"".join(PACKERS[ending](part) for part in [XML[:1001], b"", XML[1001:50000], XML[50000:]])
    assert estimates(ask("query", write(tmp_path / f"a.{ending}", packed), *QUERY)) == EXPECTED


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("compress", [bz2.compress, gzip.compress])
def test_many_streams_on_several_threads(tmp_path, threads, compress):
    packed = compress(b"<r>") + compress(ROWS.encode()) * 70 + compress(b"</r>")
    answer = ask("query", write(tmp_path / "a", packed), *QUERY, "--threads", threads)
    assert estimates(answer) == {name: [140000] for name in NAMES}
    cut = write(tmp_path / "a", packed[:-9])
    assert "cut short" in run("query", cut, *QUERY, "--threads", threads, status=3).stderr


@pytest.mark.parametrize("ending", PACKERS)
def test_damage_is_an_error(tmp_path, ending):
    packed = PACKERS[ending](XML)
    checksum = {"gz": -6, "tar.gz": -6, "bz2": -3, "xz": -30, "zst": -2, "zip": 15}[ending]
    flipped = bytearray(packed)
    flipped[checksum] ^= 0x10
    for damaged in [packed[:len(packed) // 2], packed[:-3], bytes(flipped)]:
        assert f"bad.{ending}" in run("query", write(tmp_path / f"bad.{ending}", damaged), *QUERY, status=3).stderr


@pytest.mark.parametrize("declared, codec", [("ISO-8859-1", "latin-1"), ("windows-1252", "cp1252"),
                                             ("GB18030", "gb18030"),
                                             ("UTF-16", "utf-16"), ("UTF-16", "utf-16-be"), ("UTF-32", "utf-32"),
                                             ("UTF-8", "utf-8-sig")])
def test_encodings_and_crlf(tmp_path, declared, codec):
    text = f'<?xml version="1.0" encoding="{declared}"?>\n{XML.decode()}'.replace("\n", "\r\n")
    file = write(tmp_path / "a.xml", text.replace("é", "&#233;", 100).encode(codec))
    for way in [[], ["--size", "10K"], ["--strict"]]:
        assert estimates(ask("query", file, *QUERY, *way)) == EXPECTED


@pytest.mark.parametrize("declared, byte", [("UTF-8", b"\xe9"), ("US-ASCII", b"\xc3\xa9"), ("windows-1252", b"\x81")])
def test_invalid_bytes_are_an_error(tmp_path, declared, byte):
    file = write(tmp_path / "a.xml", f'<?xml version="1.0" encoding="{declared}"?>\n<r>\n'.encode() + byte + b" </r>")
    assert "a.xml:3: byte 0x" in run("describe", file, status=3).stderr


def test_folders_and_lists(tmp_path):
    for name, content in {"a.xml": XML, "sub/b.osm": XML, "x.dtd": b"<!ELEMENT r ANY>", "notes.txt": b"hi"}.items():
        write(tmp_path / "d" / name, content)
    assert "Passed over 2 files" in run("describe", tmp_path / "d").stderr
    listed = write(tmp_path / "list", f"\ufeff{tmp_path}/d/a.xml\r\n\r\n{tmp_path}/d/sub\r\n")
    assert estimates(ask("query", "--files-from", listed, *QUERY)) == {name: [4000] for name in NAMES}
    with_zeros = f"{tmp_path}/d/a.xml\0{tmp_path}/d/sub\0".encode()
    assert ask("query", "--files-from", "-", *QUERY, stdin=with_zeros) == ask("query", "--files-from", listed, *QUERY)
    assert "named twice" in run("describe", tmp_path / "d", tmp_path / "d/sub/../a.xml", status=2).stderr
    assert "not a sketch" in run("sketch", "-o", tmp_path / "d/a.xml", tmp_path / "d/sub", status=2).stderr


def test_a_dtd_is_read_only_from_the_documents_folder_or_the_option(tmp_path):
    dtd = b'<!ENTITY e "caf&#233;"><!ATTLIST a n CDATA "&e;">'
    outside = write(tmp_path / "x.dtd", dtd)
    write(tmp_path / "d/x.dtd", dtd)
    (tmp_path / "d/link.dtd").symlink_to(outside)

    def document(system_id):
        return f'<!DOCTYPE r SYSTEM "{system_id}"><r><a/><a n="&e;"/></r>'.encode()
    assert estimates(ask("query", write(tmp_path / "d/a.xml", document("x.dtd")), *QUERY)) == {"café": [2]}
    archive = write(tmp_path / "a.tar", tar({"d/a.xml": document("x.dtd"), "d/x.dtd": dtd}))
    assert estimates(ask("query", archive, *QUERY)) == {"café": [2]}
    for elsewhere in ["../x.dtd", outside, "link.dtd", f"file://{outside}", "http://localhost/x.dtd"]:
        file = write(tmp_path / "d/a.xml", document(elsewhere))
        assert "undefined entity &e;: give the DTD" in run("query", file, *QUERY, status=3).stderr
        assert estimates(ask("query", file, *QUERY, "--dtd", outside)) == {"café": [2]}


@pytest.mark.parametrize("system_id", ["my%20file.dtd", "my file.dtd", "file:my%20file.dtd", "..\\dtds\\x.dtd",
                                       "../dtds/x.dtd"])
def test_a_dtd_within_the_named_folder_is_found_however_it_is_spelt(here, system_id):
    dtd = b'<!ATTLIST a v CDATA "5">'
    files = {"d/docs/a.xml": f'<!DOCTYPE r SYSTEM "{system_id}"><r><a/><a v="1"/></r>'.encode(),
             "d/docs/my file.dtd": dtd, "d/dtds/x.dtd": dtd}
    for name, content in files.items():
        write(here / name, content)
    for source in ["d", "d/*/*.xml", write(here / "a.tar", tar(files)), write(here / "a.zip", zipped(files))]:
        assert estimates(ask("query", source, "--base", "//a", "--sum", "@v")) == {(): [6]}, source


def test_a_dtd_that_was_not_read_is_named_in_answers_that_it_could_change(here):
    write(here / "a.xml", '<!DOCTYPE r SYSTEM "elsewhere.dtd"><r><a/><a v="1"/></r>')
    run("sketch", "a.xml", "-o", "a.srk")
    for source in [["a.xml"], ["a.xml", "--exact"], ["a.srk"]]:
        assert "elsewhere.dtd" in run("query", *source, "--base", "//a", "--sum", "@v", "-q").stdout
        assert "elsewhere.dtd" not in run("query", *source, "--base", "//a", "-q").stdout


def test_an_undefined_entity_in_a_default_is_an_error(here):
    write(here / "x.dtd", '<!ENTITY known "k"><!ATTLIST a w CDATA "&known;&amp;&#38;" v CDATA "a&nosuch;b">')
    write(here / "a.xml", '<!DOCTYPE r SYSTEM "x.dtd"><r><a/></r>')
    assert "&nosuch;" in run("query", "a.xml", "--base", "//a", "--by", "@v", status=3).stderr


@pytest.mark.parametrize("page", ["037", "273", "500", "1140"])
def test_each_ebcdic_page_is_read_as_declared(here, page):
    write(here / "a.xml", f'<?xml version="1.0" encoding="IBM{page}"?><r><a n="Möller [!]"/></r>'.encode(f"cp{page}"))
    assert estimates(ask("query", "a.xml", *QUERY)) == {"Möller [!]": [1]}


def test_patterns_lose_nothing_in_silence(here):
    for name in ["d/a.xml", "d/sub/b.xml", "d/sub/deep/c.xml", "d/.hidden/d.xml", "[2023]/e.xml", "2/f.xml"]:
        write(here / name, "<a/>")

    def files(pattern):
        return sorted(map(os.path.basename, estimates(ask("query", pattern, "--base", "/a", "--by", "$file"))))
    assert files("d/**/*.xml") == files("d/**/*") == files("d") == ["a.xml", "b.xml", "c.xml"]
    assert files("[2023]") == files("[2023]/*.xml") == ["e.xml"]
    assert files("[0-9]/*.xml") == ["f.xml"]
    (here / "d/gone.xml").symlink_to("nothing.xml")
    for source in ["d", "d/*.xml", "d/*/b.xml"]:
        assert "gone.xml" in run("describe", source, status=3).stderr


def test_a_folder_that_cannot_be_read_is_an_error(here):
    for name in ["d/open/a.xml", "d/locked/b.xml"]:
        write(here / name, "<a/>")
    (here / "d/locked").chmod(0)
    # Root reads any folder, unless it gives up that right.
    user = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []
    try:
        for source in ["d", "d/*/*.xml", "d/*/b.xml", "d/**/*.xml"]:
            done = subprocess.run([*user, *command("describe", source)], capture_output=True, text=True)
            assert done.returncode == 3 and "d/locked" in done.stderr, source
    finally:
        (here / "d/locked").chmod(0o700)


@pytest.mark.parametrize("new", ["<r><a n='2'/></r>", "<r><a n='1'/></r><r><a n='1'/></r>", "<r/>"])
def test_a_file_that_changes_during_the_run_is_an_error(here, new):
    os.utime(write(here / "b.xml", "<r><a n='1'/></r>"), (0, 0))
    os.mkfifo("a.pipe")
    write(here / "t.yaml", "{shards: b.xml, children: [{shards: a.pipe}]}")  # a child is read first
    with subprocess.Popen(command("query", "--topology", "t.yaml", *QUERY, "--threads", 1), stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE, text=True) as job:
        with open("a.pipe", "w") as pipe:  # by now it has listed its inputs
            write(here / "b.xml", new)
            pipe.write("<r/>")
        assert "b.xml: the file changed" in job.communicate(timeout=60)[1] and job.returncode == 3


def test_flaws_are_counted_once(tmp_path):
    file = write(tmp_path / "a.xml", '\n<?xml version="1.0"?><r>a & b &c\v</r><?xml version="1.0"?><r/>')
    notes = run("describe", file).stderr
    for part in ["1 XML declaration", "1 further document", "2 bare ampersands", "1 control character"]:
        assert notes.count(part) == 1


def test_an_error_in_a_later_piece_has_its_line(tmp_path):
    file = write(tmp_path / "a.xml", f"<r>\n{ROWS * 100}<a></b>{ROWS}</r>")
    assert "a.xml:600002: mismatched tag" in run("describe", file, "--threads", 2, status=3).stderr


@needs_mame
def test_the_mame_folder_equals_libxml2():
    truth = {}
    for file in MAME.glob("*.xml"):
        tree = etree.parse(str(file), etree.XMLParser(attribute_defaults=True))
        for supported in tree.xpath("//software/@supported"):
            truth.setdefault(supported, [0])[0] += 1
    for way in [["--approximate"], ["--exact"]]:
        assert estimates(ask("query", MAME, "--base", "//software", "--by", "@supported", *way)) == truth


def test_lack_of_memory_is_not_damage(tmp_path):
    xz = bytearray(lzma.compress(XML))
    xz[16] = 38  # a dictionary of 2 GiB
    xz[20:24] = zlib.crc32(xz[12:20]).to_bytes(4, "little")
    long = subprocess.run(["zstd", "-c", "--zstd=wlog=23"], input=XML, capture_output=True, check=True).stdout
    for packed in [bytes(xz), long[:5] + bytes([21 << 3]) + long[6:]]:
        done = run("describe", write(tmp_path / "a.xml", XML), write(tmp_path / "b", packed), "--keep-going",
                   "--threads", 1, status=3, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (1 << 30,) * 2))
        assert "out of memory" in done.stderr


UNREAD = '<!ENTITY % iso SYSTEM "http://example.invalid/iso.ent">%iso;'
DEFAULT = '<!ENTITY e "5"><!ATTLIST a v CDATA "&e;">'


def sum_with(dtd, folder):
    write(folder / "a.dtd", dtd)
    return ["query", write(folder / "a.xml", '<!DOCTYPE r SYSTEM "a.dtd"><r><a/><a v="1"/></r>'), "--base", "//a",
            "--sum", "@v"]


@pytest.mark.parametrize("uses", ["", "%one;%two;", "<!ATTLIST a %one; w CDATA #IMPLIED>"])
def test_declarations_after_an_unread_part_count(tmp_path, uses):
    query = sum_with(UNREAD + uses + DEFAULT, tmp_path)
    assert estimates(ask(*query)) == estimates(ask(*query, "--dtd", tmp_path / "a.dtd")) == {(): [6]}


@pytest.mark.parametrize("uses", ["%one;", "<!ATTLIST a %one;>", '<!ENTITY % two "%one;">'])
def test_an_undefined_parameter_entity_is_an_error_unless_an_unread_part_may_have_it(tmp_path, uses):
    assert "undefined entity" in run(*sum_with(uses + DEFAULT, tmp_path), status=3).stderr
    run(*sum_with(UNREAD + uses + DEFAULT, tmp_path))


def test_a_dtd_may_expand_much_but_not_without_end(tmp_path):
    common = "".join(f" attribute{i} CDATA #IMPLIED" for i in range(200))
    sound = f'<!ENTITY % common "{common}">' + "".join(f"<!ATTLIST e{i} %common;>" for i in range(1600))
    assert estimates(ask(*sum_with(sound + DEFAULT, tmp_path))) == {(): [6]}
    bomb = f'<!ENTITY % e0 "{"ha" * 50}">' + "".join(f'<!ENTITY % e{i + 1} "{f"%e{i};" * 10}">' for i in range(11))
    assert "in the DTD a.dtd, line 1" in run(*sum_with(bomb, tmp_path), status=3).stderr
