"""The calls to Stripe, and its way of writing amounts."""

from collections.abc import Iterator
from contextlib import contextmanager
from decimal import ROUND_DOWN, Decimal

import stripe
from django.conf import settings
from django.utils.translation import gettext as _

from waypost.cards.models import CardSettings
from waypost.errors import Refusal

# Stripe's own lists, which are not ISO's: it writes ISK and UGX with two places, and MGA with none.
NO_PLACES = {
    *("BIF", "CLP", "DJF", "GNF", "JPY", "KMF", "KRW", "MGA"),
    *("PYG", "RWF", "VND", "VUV", "XAF", "XOF", "XPF"),
}
THREE_PLACES = {"BHD", "JOD", "KWD", "OMR", "TND"}
CHECKOUT_LOCALES = (
    "ar bg cs da de el en en-GB es es-419 et fi fil fr fr-CA he hi-IN hr hu id it ja ko lt lv ms mt nb nl "
    "pl pt pt-BR ro ru sk sl sv th tr vi zh zh-HK zh-TW"
)
TIMEOUT_SECONDS = 10

stripe.enable_telemetry = False


class Unreachable(Refusal):
    """Nothing is known of the request's fate, and it may be sent again."""


def to_stripe(amount: Decimal, currency: str) -> int:
    """Rounded down to what a card can be charged: of three places, the last must be zero."""
    step = Decimal(1) if currency in NO_PLACES else Decimal("0.01")
    return int(amount.quantize(step, ROUND_DOWN).scaleb(_places(currency)))


def from_stripe(amount: int | Decimal, currency: str) -> Decimal:
    return Decimal(amount).scaleb(-_places(currency))


def checkout_locale(language: str) -> str:
    """Stripe refuses one that it lacks. With `auto`, it goes by the browser."""
    known = {locale.lower(): locale for locale in CHECKOUT_LOCALES.split()}
    return known.get(language) or known.get(language.partition("-")[0], "auto")


def _places(currency: str) -> int:
    return 0 if currency in NO_PLACES else 3 if currency in THREE_PLACES else 2


@contextmanager
def calling(secret_key: str = "") -> Iterator[stripe.StripeClient]:
    """A client whose errors become refusals. Use it outside a transaction, which it would hold up."""
    secret_key = secret_key or CardSettings.current().secret_key
    if not (secret_key and settings.STRIPE_ADDRESS):
        raise Unreachable(_("The demo takes no cards.") if secret_key else _("Card payments are not set up."))
    if not CardSettings(secret_key=secret_key).is_usable:
        raise Unreachable(
            "With a test key, a made-up card would pay real bills. Enter the live key, "
            "or start an installation that you will throw away with WAYPOST_STRIPE_TEST_MODE=1."
        )
    try:
        yield stripe.StripeClient(
            secret_key,
            base_addresses={"api": settings.STRIPE_ADDRESS},
            max_network_retries=1,
            http_client=stripe.RequestsClient(timeout=TIMEOUT_SECONDS),
        )
    except (stripe.InvalidRequestError, stripe.CardError) as error:
        raise Refusal(_("Stripe refused: %s") % error.user_message) from error
    except (stripe.AuthenticationError, stripe.PermissionError) as error:  # whose text quotes the key
        raise Unreachable(_("Stripe does not accept the secret key for this.")) from error
    except stripe.StripeError as error:
        raise Unreachable(_("Stripe did not answer. Try again in a moment.")) from error
