import io
from decimal import Decimal

import pytest
from django.core.management import call_command
from python_calamine import load_workbook

from billboards.inventory.models import Face
from tests.factories import make_face
from tests.files.support import counts, exported, exported_text, install, load, said, zipped
from waypost.errors import Refusal
from waypost.files.exporting import export_table
from waypost.files.importing import import_rows
from waypost.files.report import BadRows
from waypost.files.writing import write_table

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def weekly_rates(db):
    install(rate_period="week")


SOME_BAD = "Our faces\ncode,rate\nA,10\nB,ten\n\nC,lots\n"


def test_one_bad_row_stops_all_and_errors_are_grouped():
    with pytest.raises(BadRows) as refusal:
        load("faces", SOME_BAD)
    assert "table.csv, column “rate”, rows 4 (“ten”), 6 (“lots”): expected an amount" in str(refusal.value)
    assert not Face.objects.exists()


def test_skipped_rows_come_back_as_a_file_that_imports_once_fixed():
    report = load("faces", SOME_BAD, skip_bad_rows=True)
    assert counts(report) == (1, 0, 0, 2)
    ((_, bad_rows),) = report.bad_rows
    assert counts(load("faces", bad_rows.replace("B,ten", "B,10").replace("C,lots", "C,9"))) == (2, 0, 0, 0)
    assert Face.objects.get(code="B").notes == {}


def test_a_dry_run_counts_and_saves_nothing():
    assert (
        counts(load("audience", "face,time,count\nA,2026-01-01 00:00,1", create_missing=True, dry_run=True))[
            0
        ]
        == 1
    )
    assert not Face.objects.exists()


def test_a_correction_updates_by_code_and_blanks_nothing():
    first = "code,name,area,rate,Landlord\n12B,Market,NA,10,City\n00123,Pier,,20,\nÄ1,,,,\n"
    assert counts(load("faces", first)) == (3, 0, 0, 0)
    assert counts(load("faces", first)) == (0, 0, 3, 0)
    assert counts(load("faces", "code,name,rate,Lit\n12b ,,11,yes\nä1,,,\n")) == (0, 1, 1, 0)
    face = Face.objects.get(code="12B")
    assert (face.name, face.area, face.rate, face.notes) == (
        "Market",
        "NA",
        11,
        {"Landlord": "City", "Lit": "yes"},
    )
    assert Face.objects.filter(code="00123").exists()


def test_rows_with_one_code_merge_unless_they_disagree():
    report = load("faces", "code,name,rate\n12B,Market,\n12b ,,10\n")
    assert (exported("faces")[0]["name"], Face.objects.get().rate) == ("Market", 10)
    assert "Merged 1 row" in said(report)
    with pytest.raises(BadRows, match="row 2 has the same code, but another rate"):
        load("faces", "code,rate\nA,1\na,2\n")


def test_columns_by_number_and_values_for_all():
    load("faces", "x,A\ny,B\n", has_header=False, mapping={"code": "2"}, values={"kind": "digital"})
    assert [(each["code"], each["slots"]) for each in exported("faces")] == [("A", "6"), ("B", "6")]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"mapping": {"colour": "1"}}, "not a field of faces"),
        ({"mapping": {"name": "Title"}}, "no column “Title”"),
        ({"values": {"timezone": "Mars/Base"}}, "timezone cannot be set to “Mars/Base”"),
        ({"locale": "xx_YY"}, "not a locale"),
        ({"encoding": "rot13"}, "not an encoding"),
    ],
)
def test_wrong_options_name_the_cause(options, cause):
    with pytest.raises(Refusal, match=cause):
        load("faces", "code\nA\n", **options)


def test_several_tables_are_one_import():
    with pytest.raises(BadRows, match=r"b\.csv"):
        load("faces", zipped({"a.csv": "code\nA\n", "b.csv": "code,rate\nB,x\n"}))
    assert not Face.objects.exists()


def test_json_rows_take_the_same_path():
    assert counts(import_rows("faces", [{"code": 7, "rate": Decimal("9.50"), "name": None}])) == (1, 0, 0, 0)
    with pytest.raises(BadRows) as refusal:
        import_rows("faces", [{"code": "A"}, {"code": "B", "slots": 1.5}])
    assert refusal.value.report.problems[0].examples == [(2, "1.5")]


@pytest.mark.parametrize("name", ["=1+1", "+49 30", "@SUM(A1)", "-x", "'=quoted"])
def test_text_is_no_formula_and_imports_back(name):
    make_face(name=name, latitude=-33.5, longitude=-70.5)
    assert (exported("faces")[0]["name"], exported("faces")[0]["latitude"]) == (f"'{name}", "-33.5")
    assert counts(load("faces", exported_text("faces"))) == (0, 0, 1, 0)
    write_table(saved := io.BytesIO(), "xlsx", *export_table("faces"))
    saved.seek(0)
    assert load_workbook(saved).get_sheet_by_index(0, load_merged_cells=False).to_python()[1][1] == name


def test_the_commands(tmp_path, capsys):
    (path := tmp_path / "faces.csv").write_text(SOME_BAD)
    with pytest.raises(Refusal, match="--skip-bad-rows"):
        call_command("import_data", "faces", path)
    call_command("import_data", "faces", path, "--skip-bad-rows", "--set", "area=North")
    printed = capsys.readouterr().out
    assert "1 new, 0 changed, 0 unchanged, 2 bad" in printed
    assert "B,ten" in (tmp_path / printed.split()[-1]).read_text("utf-8-sig")
    call_command("export_data", "faces")
    assert capsys.readouterr().out.splitlines()[1].startswith("A,,static,,,North,UTC")
    call_command("export_data", "faces", "--output", tmp_path / "faces.xlsx")
    assert counts(load("faces", (tmp_path / "faces.xlsx").read_bytes())) == (0, 0, 1, 0)
