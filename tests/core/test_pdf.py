from tests.billboards.delivery.helpers import pdf_text, picture
from waypost.core.pdf import Document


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
