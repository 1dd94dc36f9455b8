"""An invoice or credit note as UBL 2.1, by the rules of EN 16931."""

import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ooh_market.accounting.models import EInvoiceSettings, TaxDetails, Untaxed, countries
from ooh_market.billing.models import Invoice, InvoiceLine
from waypost.core.models import Installation
from waypost.errors import Refusal

UBL = "urn:oasis:names:specification:ubl:schema:xsd:"
NOT_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
CREDIT_TRANSFER, ONE_PIECE = "30", "C62"

# Elements are written as (name, content), where content is text, an amount, a list of elements, or None for
# one that is left out. A third item holds attributes. UBL fixes their order.
Node = tuple[Any, ...]


def vat_number(written: str) -> str:
    """Without its spaces, or empty if it does not begin with a country's letters, as a VAT number must."""
    number = re.sub(r"[\s.]", "", written).upper()
    return number if number[2:] and number[:2] in {"EL", "XI", *dict(countries())} else ""


def why_not(invoice: Invoice) -> str:
    """What stands in the way of its e-invoice, if anything does."""
    return _Writer.of(invoice).why_not()


def invoice_ubl(invoice: Invoice) -> bytes:
    writer = _Writer.of(invoice)
    if cause := writer.why_not():
        raise Refusal(cause)
    kind = "CreditNote" if invoice.corrects_id else "Invoice"
    spaces = {"xmlns": kind, "xmlns:cac": "CommonAggregateComponents", "xmlns:cbc": "CommonBasicComponents"}
    root = Element(kind, {name: f"{UBL}{space}-2" for name, space in spaces.items()})
    _append(root, writer.document(kind), invoice.currency)
    indent(root)
    return tostring(root, "utf-8", xml_declaration=True)


def _append(parent: Element, nodes: list[Node], currency: str) -> None:
    for name, content, *attributes in nodes:
        if isinstance(content, list):
            _append(SubElement(parent, f"cac:{name}"), content, currency)
        elif isinstance(content, Decimal):
            SubElement(parent, f"cbc:{name}", currencyID=currency).text = f"{content + 0:.2f}"
        elif content:
            SubElement(parent, f"cbc:{name}", *attributes).text = NOT_XML.sub(" ", str(content))


@dataclass(frozen=True)
class _Writer:
    invoice: Invoice
    lines: list[InvoiceLine]
    settings: EInvoiceSettings
    buyer: TaxDetails
    tax_number: str

    @classmethod
    def of(cls, invoice: Invoice) -> "_Writer":
        buyer = TaxDetails.objects.filter(payer=invoice.payer_id).first() or TaxDetails()
        tax_number = Installation.current().tax_number
        return cls(invoice, list(invoice.lines.all()), EInvoiceSettings.current(), buyer, tax_number)

    @property
    def untaxed(self) -> str | None:
        """None if every line is taxed."""
        has_untaxed = any(not line.tax_percent for line in self.lines)
        return (self.buyer.untaxed or self.settings.untaxed) if has_untaxed else None

    @property
    def sign(self) -> int:
        """A credit note's amounts are written as positive."""
        return -1 if self.invoice.corrects_id else 1

    def why_not(self) -> str:
        invoice, untaxed, where = self.invoice, self.untaxed, "under Billing › E-invoices"
        amounts = [each for line in self.lines for each in (line.amount, line.commission, line.tax)]
        causes = [
            (invoice.is_brought_forward, "Another system issued it, so its lines and tax are not known."),
            (
                any(each != round(each, 2) for each in amounts),
                "EN 16931 allows amounts only two decimal places.",
            ),
            (not self.settings.country, f"An e-invoice needs your country. Choose it {where}."),
            (
                not self.tax_number.strip(),
                "An e-invoice needs your tax number. An owner enters it in Settings.",
            ),
            (untaxed == "", f"An e-invoice must say why a line carries no tax. Choose the reason {where}."),
            (
                untaxed == Untaxed.OUT_OF_SCOPE and any(line.tax_percent for line in self.lines),
                "EN 16931 allows no taxed line beside one that is not subject to VAT.",
            ),
            (
                untaxed == Untaxed.REVERSE_CHARGE and not vat_number(self.buyer.vat_number),
                f"A reverse charge needs the VAT number of {invoice.payer}. Enter it under Statements.",
            ),
            (
                untaxed == Untaxed.EXPORT and not vat_number(self.tax_number),
                "An export needs your tax number in Settings to begin with your country's letters.",
            ),
        ]
        return next((cause for holds, cause in causes if holds), "")

    def document(self, kind: str) -> list[Node]:
        invoice, iban = self.invoice, self.settings.iban.replace(" ", "")
        corrected = invoice.corrects and [
            ("ID", invoice.corrects.number),
            ("IssueDate", invoice.corrects.issued_on),
        ]
        means = [
            ("PaymentMeansCode", CREDIT_TRANSFER),
            ("PaymentID", invoice.number),
            ("PayeeFinancialAccount", [("ID", iban)]),
        ]
        terms = (
            f"Set against invoice {invoice.corrects.number}." if invoice.corrects else invoice.payment_details
        )
        net, total = self.sign * invoice.net, self.sign * invoice.total
        totals = {"LineExtension": net, "TaxExclusive": net, "TaxInclusive": total, "Payable": total}
        return [
            ("CustomizationID", "urn:cen.eu:en16931:2017"),
            ("ID", invoice.number),
            ("IssueDate", invoice.issued_on),
            ("DueDate", None if corrected else invoice.due_on),
            (f"{kind}TypeCode", "381" if corrected else "380"),
            ("Note", invoice.subject.replace("#", "№")),  # a pair of them would enclose a code
            ("DocumentCurrencyCode", invoice.currency),
            _period(invoice),
            ("OrderReference", [("ID", invoice.po)] if invoice.po else None),
            ("BillingReference", [("InvoiceDocumentReference", corrected)] if corrected else None),
            ("AccountingSupplierParty", [("Party", self._seller())]),
            ("AccountingCustomerParty", [("Party", self._buyer())]),
            ("PaymentMeans", means if iban and not corrected else None),
            ("PaymentTerms", [("Note", terms)] if terms.strip() else None),
            ("TaxTotal", [("TaxAmount", self.sign * invoice.tax), *self._subtotals()]),
            ("LegalMonetaryTotal", [(f"{name}Amount", amount) for name, amount in totals.items()]),
            *((f"{kind}Line", self._line(number, line)) for number, line in enumerate(self.lines, 1)),
        ]

    def _seller(self) -> list[Node]:
        name, *rest = self.invoice.seller.splitlines()
        address = [each for each in rest if not each.startswith("Tax number ") and "@" not in each]
        vat = vat_number(self.tax_number)
        return [
            ("PartyIdentification", [("ID", self.tax_number)]),
            _address(address, self.settings.country),
            self._registration(vat or self.tax_number, "VAT" if vat else "TAX"),
            ("PartyLegalEntity", [("RegistrationName", name)]),
        ]

    def _buyer(self) -> list[Node]:
        name, *address = self.invoice.buyer.splitlines()
        return [
            _address(address, self.buyer.country or self.settings.country),
            self._registration(vat_number(self.buyer.vat_number), "VAT"),
            ("PartyLegalEntity", [("RegistrationName", name)]),
        ]

    def _registration(self, number: str, scheme: str) -> Node:
        is_given = number and self.untaxed != Untaxed.OUT_OF_SCOPE  # which forbids VAT numbers
        return "PartyTaxScheme", [
            ("CompanyID", number),
            ("TaxScheme", [("ID", scheme)]),
        ] if is_given else None

    def _subtotals(self) -> list[Node]:
        return [
            (
                "TaxSubtotal",
                [
                    ("TaxableAmount", self.sign * net),
                    ("TaxAmount", self.sign * tax),
                    ("TaxCategory", self._category(percent, with_reason=True)),
                ],
            )
            for percent, net, tax in self.invoice.taxes
        ]

    def _category(self, percent: Decimal, *, with_reason: bool = False) -> list[Node]:
        code, reason = "S" if percent else self.untaxed, None
        if with_reason and code not in ("S", Untaxed.ZERO_RATED):
            reason = (code == Untaxed.EXEMPT and self.settings.exemption) or Untaxed(code or "").label
        return [
            ("ID", code),
            ("Percent", None if code == Untaxed.OUT_OF_SCOPE else f"{percent.normalize():f}"),
            ("TaxExemptionReason", reason),
            ("TaxScheme", [("ID", "VAT")]),
        ]

    def _line(self, number: int, line: InvoiceLine) -> list[Node]:
        """One piece at the line's whole price, which may not be negative."""
        gross, commission = self.sign * line.gross, self.sign * line.commission
        name, *more = line.description.strip().splitlines() or [line.get_kind_display()]
        allowance = [
            ("ChargeIndicator", "true" if commission < 0 else "false"),
            ("AllowanceChargeReason", "Agency commission"),
            ("Amount", abs(commission)),
        ]
        return [
            ("ID", number),
            (
                "CreditedQuantity" if self.invoice.corrects_id else "InvoicedQuantity",
                -1 if gross < 0 else 1,
                {"unitCode": ONE_PIECE},
            ),
            ("LineExtensionAmount", self.sign * line.amount),
            _period(line),
            ("AllowanceCharge", allowance if commission else None),
            (
                "Item",
                [
                    ("Description", "\n".join(filter(None, [*more, line.counted]))),
                    ("Name", name),
                    ("ClassifiedTaxCategory", self._category(line.tax_percent)),
                ],
            ),
            ("Price", [("PriceAmount", abs(gross))]),
        ]


def _period(of: Invoice | InvoiceLine) -> Node:
    first, last = sorted([of.period_start, of.period_end])
    return "InvoicePeriod", [("StartDate", first), ("EndDate", last)]


def _address(lines: list[str], country: str) -> Node:
    """An address is kept as free text, and the standard has three lines for that."""
    first, second, *rest = [*filter(str.strip, lines), "", ""]
    third = ", ".join(filter(None, rest))
    return "PostalAddress", [
        ("StreetName", first),
        ("AdditionalStreetName", second),
        ("AddressLine", [("Line", third)] if third else None),
        ("Country", [("IdentificationCode", country)]),
    ]
