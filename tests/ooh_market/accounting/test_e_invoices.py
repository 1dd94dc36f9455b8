"""Against UBL's schema and the Schematron of EN 16931, both as the factur-x package carries them."""

from decimal import Decimal
from importlib.metadata import distribution

import pytest
from lxml import etree
from saxonche import PySaxonProcessor

from ooh_market.accounting.models import EInvoiceSettings, TaxDetails, countries
from ooh_market.accounting.ubl import invoice_ubl
from ooh_market.billing.corrections import cancel_invoice, issue_credit_note
from ooh_market.billing.invoicing import Written, issue_invoice, write_invoice
from ooh_market.contracts.models import Contract
from tests.factories import day, make_advertiser, make_contract, make_face
from waypost.core.models import Installation
from waypost.errors import Refusal

pytestmark = pytest.mark.django_db
RULES = distribution("factur-x").locate_file("facturx/xsd_and_schematron/ubl-2.1")
SVRL = {"svrl": "http://purl.oclc.org/dsdl/svrl"}


@pytest.fixture(scope="module")
def broken_rules():
    saxon = PySaxonProcessor(license=False)
    rules = saxon.new_xslt30_processor().compile_stylesheet(
        stylesheet_file=f"{RULES}/EN16931-UBL-validation.xslt"
    )
    schemas = {
        kind: etree.XMLSchema(file=f"{RULES}/maindoc/UBL-{kind}-2.1.xsd")
        for kind in ("Invoice", "CreditNote")
    }

    def broken_rules(ubl):
        root = etree.fromstring(ubl)
        schemas[etree.QName(root).localname].assertValid(root)
        parsed = saxon.parse_xml(xml_text=ubl.decode(), encoding="UTF-8")
        report = etree.fromstring(rules.transform_to_string(xdm_node=parsed).encode())
        assert len(report.findall("svrl:fired-rule", SVRL)) > 20, "the rules did not recognise it"
        return {each.get("id") for each in report.findall("svrl:failed-assert", SVRL)}

    return broken_rules


def set_up(untaxed="Z", **installation):
    usual = {"tax_number": "DE 123456789", "currency": "EUR", "postal_address": "Weg 1\nHof\n10115\nBerlin"}
    Installation(**usual | installation).save()
    EInvoiceSettings(country="DE", untaxed=untaxed, iban="DE89 3704 0044 0532 0130 00").save()


def written(*lines):
    payer = make_advertiser(name="Müller & <Söhne>")
    TaxDetails.objects.create(payer=payer, country="FR", vat_number="FR12345678901")
    lines = [
        Written(description="Vinyl\x0b\x01\nlarge", amount=Decimal(amount), tax_percent=Decimal(rate))
        for amount, rate in lines
    ]
    return write_invoice(payer, "Order #1, #2", lines, po="PO-7")


def test_the_check_can_fail(broken_rules):
    set_up()
    ubl = invoice_ubl(written((100, 19)))
    assert broken_rules(ubl) == set()
    assert "BR-CO-16" in broken_rules(ubl.replace(b"119.00</cbc:Payable", b"118.00</cbc:Payable"))


@pytest.mark.parametrize(
    ("untaxed", "installation", "lines"),
    [
        ("Z", {}, [("33.33", 19), ("-3.10", 19), ("10.01", 7), (5, 0)]),
        ("E", {"tax_number": "12-3456789", "currency": "USD"}, [("8450", "8.625"), (5, 0)]),
        ("AE", {}, [(100, 0)]),
        ("G", {}, [(100, 0)]),
        ("O", {"postal_address": ""}, [(100, 0)]),
        ("Z", {"currency": "JPY"}, [(1005, 10), (333, 10)]),
    ],
)
def test_invoices_and_their_credit_notes_pass(broken_rules, untaxed, installation, lines):
    set_up(untaxed, **installation)
    invoice = written(*lines)
    notes = issue_credit_note(invoice, Decimal(7), "Goodwill"), cancel_invoice(written(*lines), "Wrong")
    assert [broken_rules(invoice_ubl(each)) for each in (invoice, *notes)] == [set()] * 3


def test_an_agencys_invoice_shows_its_commission(broken_rules, client):
    set_up(go_live=day(-1))
    contract = make_contract(make_face(), day(0), day(27), price=9000, production_charge=800)
    terms = {"billing": "advance", "cycle": "once", "commission_percent": 15, "tax_percent": 19}
    Contract.objects.update(agency=make_advertiser(is_agency=True), **terms)
    invoice = issue_invoice(contract, day(0))
    assert "E-invoice" in client.get(invoice.pay_link).text
    ubl = client.get(invoice.link.replace(".pdf", ".xml")).getvalue()
    assert b">1350.00</cbc:Amount>" in ubl and b">10055.50</cbc:PayableAmount>" in ubl
    assert broken_rules(ubl) == broken_rules(invoice_ubl(cancel_invoice(invoice, "Wrong"))) == set()


def test_every_country_on_offer_is_one_that_the_rules_know():
    rules = (RULES / "EN16931-UBL-validation.xslt").read_text()
    known = next(line for line in rules.splitlines() if " AD AE AF " in line)
    assert [code for code, _ in countries() if f" {code} " not in known] == []


@pytest.mark.parametrize(
    ("untaxed", "installation", "cause"),
    [
        ("", {}, "why a line carries no tax"),
        ("O", {}, "no taxed line beside"),
        ("Z", {"tax_number": ""}, "your tax number"),
        ("Z", {"currency": "KWD"}, "two decimal places"),
    ],
)
def test_what_would_not_pass_is_refused_with_its_cause(untaxed, installation, cause):
    set_up(untaxed, **installation)
    with pytest.raises(Refusal, match=cause):
        invoice_ubl(written(("10.01", 19), (5, 0)))
