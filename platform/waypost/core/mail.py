"""Mail is written to the outbox in the caller's transaction; a job delivers it."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.conf import settings
from django.core.mail import EmailMessage
from django.core.mail.backends.base import BaseEmailBackend
from django.template import Context, Engine

from waypost.core.models import Installation, Mail


def absolute_url(path: str) -> str:
    base = settings.PUBLIC_ADDRESS or Installation.current().public_address or settings.LOCAL_ADDRESS
    return base.rstrip("/") + path


def send(recipients: Iterable[str], template: str, **context: Any) -> None:
    """Queue a plain-text template whose first line is the subject."""
    context |= {"installation": Installation.current(), "site_address": absolute_url("")}
    text = Engine.get_default().get_template(template).render(Context(context, autoescape=False))
    subject, _, body = text.strip().partition("\n")
    _store(recipients, subject, body.strip() + "\n")


def send_to_operator(template: str, **context: Any) -> None:
    send([Installation.current().contact_email], template, **context)


def _store(recipients: Iterable[str], subject: str, body: str) -> None:
    if addresses := sorted(set(filter(None, recipients))):
        Mail.objects.create(recipients=addresses, subject=" ".join(subject.split())[:300], body=body)


class OutboxBackend(BaseEmailBackend):
    """Takes the mail that Django and allauth send themselves."""

    def send_messages(self, email_messages: Sequence[EmailMessage]) -> int:
        for message in email_messages:
            _store(message.recipients(), str(message.subject), str(message.body))
        return len(email_messages)
