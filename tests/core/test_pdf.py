from io import BytesIO

import pytest
from babel import Locale
from babel.localedata import locale_identifiers
from babel.numbers import format_currency, get_territory_currencies
from pypdf import PdfReader

from tests.billboards.delivery.helpers import pdf_text, picture
from waypost.core import fonts
from waypost.core.models import Installation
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


def glyphs(content):
    """The numbers of the glyphs that are drawn, of which 0 is the empty box."""
    drawn = [
        part.original_bytes
        for page in PdfReader(BytesIO(content)).pages
        for operands, operator in page.get_contents().operations
        if operator in (b"Tj", b"TJ")
        for part in (operands[0] if operator == b"TJ" else operands)
        if hasattr(part, "original_bytes")
    ]
    return [int.from_bytes(run[at : at + 2]) for run in drawn for at in range(0, len(run), 2)]


def test_every_script_is_printed_with_its_own_letters_in_both_weights(db):
    names = [
        "서울 베이커리",
        "東京のラーメン",
        "北京烤鸭",
        "臺灣廣告",
        "شركة النور",
        "שלום",
        "น้ำดื่ม",
        "श्री कृष्ण",
    ]
    names += ["মিষ্টি", "தமிழ்", "საქართველო", "Հայաստան", "ኢትዮጵያ", "Nguyễn"]
    assert all(map(fonts.can_print, "".join(names)))
    document = Document("Invoice")
    document.table(["Name"], [[name] for name in names], totals=[[name] for name in names])
    content = document.render()
    assert min(glyphs(content)) > 0
    assert "서울 베이커리 東京のラーメン 北京烤鸭" in pdf_text(content)
    assert b"FiraGO-Regular" in content and b"FiraGO-Bold" in content
    assert content == document.render()


def test_arabic_letters_are_joined(db):
    document = Document("Invoice")
    document.text("ههه")
    first, middle, last = glyphs(document.render())[-len("InvoicePage 1") - 3 :][:3]
    assert len({first, middle, last}) == 3  # one letter, in the form that each place gives it


def test_a_date_after_an_arabic_name_is_not_turned_round(db):
    line = fonts.printable("Face شارع النور, 2026-12-01 to 2026-12-28", Installation())
    assert line == f"Face {fonts.RIGHT_TO_LEFT}شارع النور{fonts.END}, 2026-12-01 to 2026-12-28"


def test_an_unseen_mark_in_a_pasted_name_does_not_turn_the_amount_round(db):
    document = Document("Invoice")
    document.text("Bakery\N{RIGHT-TO-LEFT OVERRIDE} owes 1,250")
    assert "Bakery owes 1,250" in pdf_text(document.render())


def test_typst_s_own_markup_stays_text(db):
    typed = '#read("parts.json") $x^2$ *b* _i_ @r <l> ~ -- // `c`'
    document = Document(typed, sender=typed)
    document.table([typed], [[typed]])
    assert pdf_text(document.render()).count(typed) == 5  # the footer has the title too


def test_a_long_amount_moves_its_label_aside(db):
    def starts(amount):
        document, found = Document("Invoice"), {}
        document.table(["", "", ""], [], widths=[4, 1.2, 1.2], numeric={1, 2}, totals=[("", "Total", amount)])
        page = PdfReader(BytesIO(document.render())).pages[0]
        page.extract_text(visitor_text=lambda text, cm, tm, *_: found.update({text.strip(): cm[4] + tm[4]}))
        return found["Total"]

    assert starts("$5.00") == starts("$1,250.00") > starts("Rp112.234.567.890,00") + 10


def test_no_country_s_own_money_prints_a_box(db):
    amounts = set()
    for locale in map(Locale.parse, locale_identifiers()):
        for currency in get_territory_currencies(locale.territory or ""):
            written = format_currency(1234.5, currency, locale=locale)
            amounts.add(fonts.printable(written, Installation(currency=currency, locale=str(locale))))
    document = Document("Invoice")
    document.text("\n".join(sorted(amounts)))
    assert len(amounts) > 200
    assert min(glyphs(document.render())) > 0


@pytest.mark.parametrize(
    ("currency", "locale", "sign"),
    [
        ("JPY", "ja_JP", "￥"),
        ("THB", "th_TH", "฿"),
        ("ILS", "he_IL", "₪"),
        ("KWD", "ar_KW", "د.ك."),
        ("AED", "ar_AE", "د.إ."),
        ("KHR", "km_KH", "KHR"),
    ],
)
def test_money_keeps_its_sign_or_else_takes_its_code(currency, locale, sign):
    written = format_currency(5, currency, locale=locale)
    assert sign in fonts.printable(written, Installation(currency=currency, locale=locale))


def test_letters_that_no_font_has_are_spelt_in_latin():
    assert fonts.printable("ភ្នំពេញ\0 Café", Installation()) == "phnampenh Café"


def test_chinese_characters_take_the_forms_of_the_installation_s_country():
    first = [
        fonts.families(Installation(locale=each))[2] for each in ("ja_JP", "zh_Hant_TW", "ko_KR", "en_US")
    ]
    assert first == ["Kurinto Sans JP", "Kurinto Sans TC", "Kurinto Sans KR", "Kurinto Sans SC"]
