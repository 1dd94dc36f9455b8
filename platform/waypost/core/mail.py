"""Mail is written to the outbox in the caller's transaction; a job delivers it."""

from collections.abc import Iterable, Sequence
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.core.mail import EmailMessage
from django.core.mail.backends.base import BaseEmailBackend
from django.template import Context, Engine
from django.utils import timezone

from waypost.core.languages import in_main_language
from waypost.core.models import Installation, Mail

GOOD_FOR = timedelta(days=3)
"""As long as the links that confirm an address or set a password work."""
ALERT_GOOD_FOR = timedelta(days=1)
"""What an alert tells the operator is on Today for as long as it is true."""


def absolute_url(path: str) -> str:
    base = settings.PUBLIC_ADDRESS or Installation.current().public_address or settings.LOCAL_ADDRESS
    return base.rstrip("/") + path


def send(recipients: Iterable[str], template: str, *, good_for: timedelta = GOOD_FOR, **context: Any) -> None:
    """Queue a plain-text template whose first line is the subject. Unsent after `good_for`, it is dropped."""
    context |= {"installation": Installation.current(), "site_address": absolute_url("")}
    text = Engine.get_default().get_template(template).render(Context(context, autoescape=False))
    subject, _, body = text.strip().partition("\n")
    _store(recipients, subject, body.strip() + "\n", good_for)


def send_to_operator(template: str, **context: Any) -> None:
    with in_main_language():
        send([Installation.current().contact_email], template, **{"good_for": ALERT_GOOD_FOR} | context)


def _store(recipients: Iterable[str], subject: str, body: str, good_for: timedelta) -> None:
    subject, stale_at = " ".join(subject.split())[:300], timezone.now() + good_for
    Mail.objects.bulk_create(
        Mail(recipient=address, subject=subject, body=body, stale_at=stale_at)
        for address in sorted(set(filter(None, recipients)))
    )


class OutboxBackend(BaseEmailBackend):
    """Takes the mail that Django and allauth send themselves."""

    def send_messages(self, email_messages: Sequence[EmailMessage]) -> int:
        for message in email_messages:
            _store(message.recipients(), str(message.subject), str(message.body), GOOD_FOR)
        return len(email_messages)
