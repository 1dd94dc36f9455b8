import io
from decimal import Decimal

from ooh_market.billing.invoicing import Written, write_invoice
from ooh_market.billing.models import Invoice
from ooh_market.collecting.opening import bring_forward
from tests.factories import day, make_advertiser
from waypost.files.importing import import_files
from waypost.files.options import Options


def payer(name="Acme"):
    made = make_advertiser(name=name)
    made.contacts.create(email=f"accounts{made.pk}@example.com", is_accounts=True)
    return made


def invoice(amount, to=None):
    return write_invoice(to or payer(), "Printing", [Written(description="Vinyl", amount=Decimal(amount))])


def overdue(amount, days, to, number=None):
    number = number or f"OLD-{Invoice.objects.count() + 1}"
    bring_forward(to, Decimal(amount), number, day(-days - 30), day(-days))
    return Invoice.objects.get(number=number)


def fresh(invoice):
    return Invoice.objects.with_balance().get(pk=invoice.pk)


def load(kind, text, **options):
    return import_files(kind, [("file.csv", io.BytesIO(text.encode()))], Options(**options))


def bank(*rows):
    """Each row is an amount, a reference and a payer, received today."""
    return load("payments", "Date,Amount,Reference,Payer\n" + "".join(f"{day(0)},{row}\n" for row in rows))
