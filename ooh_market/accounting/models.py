from auditlog.registry import auditlog
from babel import Locale
from django.db import models

from ooh_market.advertisers.models import Advertiser
from waypost.core.models import SettingsModel

NOT_IN_ISO_3166 = {"AC", "CP", "CQ", "DG", "EA", "EU", "EZ", "IC", "QO", "TA", "UN", "XA", "XB", "XK", "ZZ"}


def countries() -> list[tuple[str, str]]:
    names = Locale("en").territories
    codes = [code for code in map(str, names) if code.isalpha() and code not in NOT_IN_ISO_3166]
    return sorted(((code, names[code]) for code in codes), key=lambda each: each[1])


class Untaxed(models.TextChoices):
    """Why a line carries no tax, as EN 16931 codes it."""

    ZERO_RATED = "Z", "Zero-rated"
    EXEMPT = "E", "Exempt"
    REVERSE_CHARGE = "AE", "Reverse charge"
    EXPORT = "G", "Export outside the EU"
    OUT_OF_SCOPE = "O", "Not subject to VAT"


class EInvoiceSettings(SettingsModel):
    country = models.CharField(
        max_length=2, choices=countries, blank=True, help_text="Where you are registered."
    )
    untaxed = models.CharField("lines at 0% are", max_length=2, choices=Untaxed, blank=True)
    exemption = models.CharField(max_length=300, blank=True, help_text="The rule by which a line is exempt.")
    iban = models.CharField("IBAN or account number", max_length=50, blank=True)

    class Meta:
        verbose_name = verbose_name_plural = "e-invoice settings"


class TaxDetails(models.Model):
    """What an e-invoice says of a payer, besides its name and address."""

    payer = models.OneToOneField(Advertiser, models.CASCADE, related_name="tax_details")
    country = models.CharField(max_length=2, choices=countries, blank=True, help_text="Empty for your own.")
    vat_number = models.CharField(
        "VAT number", max_length=40, blank=True, help_text="With the country's letters."
    )
    untaxed = models.CharField(
        "lines at 0% are", max_length=2, choices=Untaxed, blank=True, help_text="Empty for your usual reason."
    )

    class Meta:
        verbose_name_plural = "tax details"

    def __str__(self) -> str:
        return f"Tax details of {self.payer}"


auditlog.register(EInvoiceSettings)
auditlog.register(TaxDetails)
