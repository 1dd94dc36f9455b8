from django import template

from ooh_market.accounting.ubl import why_not
from ooh_market.billing.models import Invoice

register = template.Library()


@register.filter
def has_e_invoice(invoice: Invoice) -> bool:
    return not why_not(invoice)
