import bz2
import gzip
import io
import json
import tarfile

import pytest
import xlsxwriter

from billboards.inventory.models import Face
from tests.files.support import counts, install, load, said, workbook, zipped
from waypost.errors import Refusal
from waypost.files import limits
from waypost.files.report import BadRows

pytestmark = pytest.mark.django_db

TABLE = "code,name\nA,Café Müller\nB,Straße\n"
RECORDS = [{"code": "A", "name": "Café Müller"}, {"code": "B", "name": "Straße"}]
KML = """<kml xmlns="http://www.opengis.net/kml/2.2"><Document>
<Placemark id="A"><name>Café Müller</name><Point><coordinates>3.8,43.6,0</coordinates></Point></Placemark>
<Placemark id="B"><name>Straße</name></Placemark></Document></kml>"""


def names():
    return dict(Face.objects.values_list("code", "name"))


def tarred(files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for name, text in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(text.encode())
            archive.addfile(entry, io.BytesIO(text.encode()))
    return packed.getvalue()


def features():
    listed = [
        {"type": "Feature", "id": r["code"], "geometry": None, "properties": {"name": r["name"]}}
        for r in RECORDS
    ]
    return json.dumps({"type": "FeatureCollection", "features": listed})


FORMS = {
    "cp1252": TABLE.encode("cp1252"),
    "utf-16 tabs": TABLE.replace(",", "\t").encode("utf-16"),
    "excel's hint": "sep=|\r\n" + TABLE.replace(",", "|"),
    "old mac lines": TABLE.replace("\n", "\r"),
    "padded": ' CODE , "Name" \n A , "Café Müller" \nB\u00a0, Straße \n',
    "report": "Faces\n;Code;;Name\n\n;A;;Café Müller\n;Code;;Name\n;B;;Straße\n;Total;;2\n\nAs of May",
    "json": json.dumps({"count": 2, "data": RECORDS}),
    "json lines": "\n".join(map(json.dumps, RECORDS)),
    "geojson": features(),
    "kml": KML,
    "kmz": zipped({"doc.kml": KML}),
    "xlsx": workbook(Cover=[["Our faces"]], Faces=[[], ["code", "name"], *(r.values() for r in RECORDS)]),
    "gzip": gzip.compress(TABLE.encode()),
    "bzip2": bz2.compress(TABLE.encode()),
    "tar": tarred({"README": "Our faces.", "../../faces.csv": TABLE, "__MACOSX/._faces.csv": "\0"}),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_faces(form):
    load("faces", FORMS[form])
    assert names() == {"A": "Café Müller", "B": "Straße"}


def test_the_encoding_is_stated_and_can_be_named():
    content = "code,name\nA,Łódź\n".encode("cp1250")
    assert "Read the text as cp1250" in said(load("faces", content))
    assert counts(load("faces", content, encoding="cp1250")) == (0, 0, 1, 0)
    assert names() == {"A": "Łódź"}


def test_a_guessed_encoding_is_shown_on_words_of_the_file():
    report = load("faces", "code,name\nA,Main St\nB,Café Müller".encode("cp1252"))
    assert ", as in “Café”, “Müller”. If letters look wrong" in said(report)


def test_a_sheet_can_be_chosen():
    content = workbook(North=[["code"], ["N"]], South=[["code"], ["S"]])
    assert "and not “South”" in said(load("faces", content, dry_run=True))
    load("faces", content, sheet="south")
    assert list(names()) == ["S"]
    with pytest.raises(Refusal, match="Its sheets are: North, South"):
        load("faces", content, sheet="East")


def sheet_with(fill):
    saved = io.BytesIO()
    with xlsxwriter.Workbook(saved) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["code", "area", "rate"])
        sheet.write_column(1, 0, ["A", "B"])
        fill(sheet)
    return saved.getvalue()


def test_a_cell_merged_downwards_holds_for_each_row():
    load("faces", sheet_with(lambda sheet: sheet.merge_range("B2:B3", "Mission")))
    assert Face.objects.filter(area="Mission").count() == 2


def test_a_formula_that_failed_is_not_an_empty_cell():
    with pytest.raises(BadRows, match="#DIV/0!"):
        load("faces", sheet_with(lambda sheet: sheet.write_formula("C2", "=1/0", None, "#DIV/0!")))


def test_a_header_that_may_be_data_is_pointed_out():
    assert "--no-header" in said(load("faces", "A,red\nB,blue\n", mapping={"code": "1"}))


def test_an_unlabelled_sum_is_passed_over():
    assert "row 4 as totals" in said(load("faces", "code,name,weekly rate\nA,a,10.50\nB,b,20\n,,30.50\n"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "It is empty"),
        ('code,name\nA,"open\nB,b\n', "Line 2 has a quotation mark"),
        ("code,name\nA,Market St, east\n", "row 2: the row has more cells than the header"),
        ("code,rate,Rate\nA,1,2\n", "could each be rate"),
        ("colour\nred\n", "No column was found for code"),
        ('[{"code": "A"},]', "not valid JSON"),
        ('[{"code": "a\\u0000b"}]', "NUL character"),
        ("[" * 100_000, "nested more than"),
        ("<kml>" + "<a>" * 100, "nested more than"),
        ('<?xml version="1.0"?><!DOCTYPE k [<!ENTITY a "aa">]><kml>&a;</kml>', "XML entities"),
        (b"%PDF-1.7\n", "not a table"),
        (gzip.compress(TABLE.encode())[:-12], "damaged or cut short"),
        (zipped({"a.csv": TABLE})[:60], "damaged or cut short"),
        (zipped({"a.pdf": "x"}), "holds no table"),
        (zipped({"a.csv": TABLE, "b.csv": "cde,name\nC,c\n"}), "b.csv: No column was found for code"),
        (zipped({"a": zipped({"b": zipped({"c": zipped({"d": zipped({"e.csv": TABLE})})})})}), "levels deep"),
        (sheet_with(lambda sheet: sheet.write("XFD90000", "x")), "cells far outside the table"),
        ("code" + "," * 2000 + "\nA\n", "1,000 columns"),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "",
)
def test_what_cannot_be_read_names_the_cause(content, cause):
    with pytest.raises(Refusal, match=cause):
        load("faces", content)
    assert not Face.objects.exists()


def test_too_many_rows_are_refused_unread():
    with pytest.raises(Refusal, match="20,000,000 rows a table"):
        load("faces", b"code\n" + b"\n" * 21_000_000)


@pytest.mark.parametrize("pack", [gzip.compress, lambda content: zipped({"a.csv": content})])
def test_a_bomb_is_refused(pack, monkeypatch):
    monkeypatch.setattr(limits, "ALWAYS_UNPACKED_BYTES", limits.MEGABYTE)
    with pytest.raises(Refusal, match="unpacks to more than 1 MB"):
        load("faces", pack(b"code\n" + b"A" * 4 * limits.MEGABYTE))


@pytest.mark.parametrize(("price", "currency"), [("350,00 €", "EUR"), ("€350.00", "EUR"), ("£350", "GBP")])
@pytest.mark.parametrize("rows", [1, 300])
def test_a_windows_file_whose_only_accents_are_currency_signs_keeps_them(price, currency, rows):
    install(currency=currency)
    text = "Code;Name;Weekly rate\n" + "".join(f"W{n:03};Ring Road north;{price}\n" for n in range(rows))
    assert load("faces", text.encode("cp1252"), dry_run=True).totals["sum of rate"].imported == 350 * rows


def test_a_small_workbook_that_would_fill_memory_fails_only_its_import():
    content = workbook(Faces=[["code", *"abcd"], *[["x" * 32_000] * 5] * 4000])
    with pytest.raises(Refusal, match=r"takes more than 1\d\d MB to open"):
        load("faces", content)
    with pytest.raises(Refusal, match="MB to open"):
        load(
            "faces",
            sheet_with(
                lambda sheet: (sheet.merge_range("D2:D9000", "x" * 32_000), sheet.write("A9000", "C"))
            ),
        )


def test_an_endless_line_is_refused_before_it_is_split():
    with pytest.raises(Refusal, match="a line over the limit"):
        load("faces", b"code\n" + b"," * 3 * limits.MEGABYTE)
