from tests.billboards.delivery.helpers import pdf_text, picture
from waypost.core.pdf import Document, pdf_response


def test_names_print_as_typed_in_any_alphabet_and_long_tables_run_on(db):
    name = "Żółć Їжак Ωμέγα <b>&amp; <img src='x'/>"
    document = Document("Proposal")
    document.facts({"For": name})
    document.picture(picture(), "A still")
    document.bars(["Mon", "Tue"], [0, 0])
    document.table(["Face"], [[f"F{number}"] for number in range(60)])
    text = pdf_text(document.render())
    assert name in text
    assert "F59" in text
    assert "Page 2" in text


def test_a_row_taller_than_a_page_runs_on(db):
    document = Document("Invoice")
    document.table(["Plays"], [["\n".join(f"Creative {number}" for number in range(100))]])
    assert "Creative 99" in pdf_text(document.render())


def test_a_number_with_a_slash_keeps_its_year_in_the_file_name():
    assert 'filename="2026-00017.pdf"' in pdf_response(b"", "2026/00017")["Content-Disposition"]
