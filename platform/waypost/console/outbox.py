"""Handing the outbox to the mail server."""

import smtplib
import ssl
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from datetime import timedelta
from email.utils import formataddr
from ipaddress import IPv4Address, IPv6Address, ip_address
from typing import Any

from django.core.mail import DNS_NAME, EmailMessage
from django.core.mail.message import sanitize_address
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.encoding import punycode

from waypost.core.mail import GOOD_FOR
from waypost.core.models import Installation, Mail, MailQuerySet
from waypost.errors import Refusal

IMPLICIT_TLS_PORT = 465
TIMEOUT_SECONDS = 20
LONGEST_WAIT_MINUTES = 6 * 60
SIGN_IN_FIRST = 530
"""A lasting code (RFC 4954), but one that the right settings cure."""


def due(*, at_once: bool = False) -> QuerySet[Mail]:
    waiting, now = Mail.objects.waiting().order_by("pk"), timezone.now()
    return (
        waiting if at_once else waiting.filter(Q(retry_at=None) | Q(retry_at__lte=now) | Q(stale_at__lte=now))
    )


def drop_stale() -> None:
    drop(Mail.objects.waiting().filter(stale_at__lte=timezone.now()))


def drop(mail: MailQuerySet) -> int:
    return mail.exclude(state=Mail.State.SENT).update(state=Mail.State.DROPPED, retry_at=None)


def send_again(mail: MailQuerySet) -> int:
    return mail.exclude(state=Mail.State.SENT).update(
        state=Mail.State.WAITING, retry_at=None, stale_at=timezone.now() + GOOD_FOR
    )


def deliver(batch: Sequence[Mail], installation: Installation) -> None:
    """Send over one connection. What is wrong with the server or the settings leaves the rest waiting."""
    if not batch:
        return
    rest = list(batch)
    try:
        with _connection(installation) as server:
            while rest:
                mail = rest.pop(0)
                if _take_attempt(mail):
                    _hand_over(mail, server, installation)
    except (Refusal, OSError, ValueError) as error:  # smtplib's errors are OSErrors
        for mail in rest:
            _take_attempt(mail, error=_cause(error))


def _take_attempt(mail: Mail, **changes: str) -> bool:
    """Taking the attempt first keeps a second worker from sending the same message."""
    wait = timedelta(minutes=min(2 ** min(mail.attempts, 10), LONGEST_WAIT_MINUTES))
    untouched = Mail.objects.waiting().filter(pk=mail.pk, attempts=mail.attempts)
    return bool(untouched.update(attempts=mail.attempts + 1, retry_at=timezone.now() + wait, **changes))


def _hand_over(mail: Mail, server: smtplib.SMTP, installation: Installation) -> None:
    this = Mail.objects.filter(pk=mail.pk)
    mailbox, _, domain = installation.contact_email.rpartition("@")
    sender = f"{mailbox}@{punycode(domain)}"
    # The same at each try, so that a message whose receipt was lost shows once in the inbox.
    headers = {"Message-ID": f"<{mail.pk}.{mail.created_at:%Y%m%d%H%M%S%f}@{punycode(domain)}>"}
    try:
        author = formataddr((" ".join(installation.legal_name.split()), sender))
        message: Any = EmailMessage(
            mail.subject, mail.body, author, [mail.recipient], headers=headers
        ).message()
        server.sendmail(sender, [sanitize_address(mail.recipient, "utf-8")], message.as_bytes(linesep="\r\n"))
    except (OSError, ValueError) as error:
        if _is_lasting(error):
            this.update(state=Mail.State.REFUSED, retry_at=None, error=_cause(error))
        else:
            this.update(error=_cause(error))
        if server.sock is None:  # hung up, or out of time
            raise
    else:
        this.update(state=Mail.State.SENT, sent_at=timezone.now(), retry_at=None, error="")


def _is_lasting(error: Exception) -> bool:
    """A 5xx reply to this recipient or this text (RFC 5321, 4.2.1), or an address that cannot be written."""
    if isinstance(error, smtplib.SMTPRecipientsRefused | smtplib.SMTPDataError):
        code, _ = _reply(error)
        return code >= 500 and code != SIGN_IN_FIRST
    return not isinstance(error, OSError)


def _reply(error: smtplib.SMTPRecipientsRefused | smtplib.SMTPResponseException) -> tuple[int, str]:
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        ((code, text),) = error.recipients.values()
        return code, text.decode(errors="replace")
    said = error.smtp_error
    return error.smtp_code, said if isinstance(said, str) else said.decode(errors="replace")


def _cause(error: Exception) -> str:
    if isinstance(error, smtplib.SMTPRecipientsRefused | smtplib.SMTPResponseException):
        code, text = _reply(error)
        return f"The mail server answered: {code} {text}"
    return str(error) or type(error).__name__


@contextmanager
def _connection(installation: Installation) -> Iterator[smtplib.SMTP]:
    host, port = installation.smtp_host, installation.smtp_port
    if not host:
        raise Refusal("No mail server is set. Add one under Settings.")
    signs_in = bool(installation.smtp_user and installation.smtp_password)
    name, tls = DNS_NAME.get_fqdn(), ssl.create_default_context()
    with closing(
        smtplib.SMTP_SSL(host, port, name, timeout=TIMEOUT_SECONDS, context=tls)
        if port == IMPLICIT_TLS_PORT
        else smtplib.SMTP(host, port, name, TIMEOUT_SECONDS)
    ) as server:
        if port != IMPLICIT_TLS_PORT:
            _start_tls(server, tls, signs_in=signs_in)
        if signs_in:
            server.login(installation.smtp_user, installation.smtp_password)
        yield server
        with suppress(OSError):
            server.quit()


def _start_tls(server: smtplib.SMTP, tls: ssl.SSLContext, *, signs_in: bool) -> None:
    """Only TLS with a checked certificate carries mail over the internet, or a password off this machine."""
    server.ehlo_or_helo_if_needed()
    peer = _peer(server)
    is_optional = peer.is_loopback or not (peer.is_global or signs_in)
    if is_optional:  # a relay's certificate is mostly of its own making
        tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE
    if server.has_extn("starttls"):
        server.starttls(context=tls)
    elif not is_optional:
        raise Refusal(
            "The mail server offers no TLS on this port, so "
            + (
                "mail would cross the internet unencrypted. Try port 587 or 465."
                if peer.is_global
                else "the password was not sent. Turn its TLS on, or clear the user name if it needs none."
            )
        )


def _peer(server: smtplib.SMTP) -> IPv4Address | IPv6Address:
    assert server.sock
    return ip_address(server.sock.getpeername()[0])
