"""Handing the outbox to the mail server."""

from datetime import timedelta
from email.utils import formataddr

from django.core.mail import EmailMessage
from django.core.mail.backends.smtp import EmailBackend
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.encoding import punycode

from waypost.core.models import Installation, Mail

IMPLICIT_TLS_PORT = 465
LONGEST_WAIT_MINUTES = 6 * 60


def due(*, at_once: bool = False) -> QuerySet[Mail]:
    unsent = Mail.objects.filter(sent_at=None).order_by("pk")
    return unsent if at_once else unsent.filter(Q(retry_at=None) | Q(retry_at__lte=timezone.now()))


def deliver(mail: Mail, installation: Installation) -> None:
    """Send one message, or note why not and when to try again."""
    wait = timedelta(minutes=min(2 ** min(mail.attempts, 10), LONGEST_WAIT_MINUTES))
    this = Mail.objects.filter(pk=mail.pk)
    # Taking the attempt first keeps a second worker from sending the same message.
    if not this.filter(attempts=mail.attempts).update(
        attempts=mail.attempts + 1, retry_at=timezone.now() + wait
    ):
        return
    if not installation.smtp_host:
        this.update(error="No mail server is set. Add one under Settings.")
        return
    mailbox, _, domain = installation.contact_email.rpartition("@")
    sender = formataddr((installation.legal_name, f"{mailbox}@{punycode(domain)}"))
    try:
        EmailMessage(
            mail.subject, mail.body, sender, mail.recipients, connection=_server(installation)
        ).send()
    except (OSError, ValueError) as error:  # smtplib's errors are OSErrors
        this.update(error=str(error) or type(error).__name__)
    else:
        this.update(sent_at=timezone.now(), error="")


def _server(installation: Installation) -> EmailBackend:
    implicit_tls = installation.smtp_port == IMPLICIT_TLS_PORT
    return EmailBackend(
        host=installation.smtp_host,
        port=installation.smtp_port,
        username=installation.smtp_user,
        password=installation.smtp_password,
        use_ssl=implicit_tls,
        use_tls=not implicit_tls and installation.smtp_host not in ("localhost", "127.0.0.1", "::1"),
        timeout=20,
    )
