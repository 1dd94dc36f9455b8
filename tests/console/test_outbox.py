"""Against a real SMTP server on loopback."""

import ssl
from datetime import timedelta
from email import message_from_bytes, policy
from ipaddress import ip_address

import pytest
import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from django.utils import timezone

from tests.processes import free_port
from tests.support import run_job, run_queued_jobs
from waypost.console import outbox
from waypost.core import mail
from waypost.core.models import Installation, Mail

pytestmark = [pytest.mark.django_db, pytest.mark.filterwarnings("ignore:Requiring AUTH|Session.login_data")]

ANN, BOB, CY = "ann@example.com", "bob@example.com", "cy@example.com"
LAN, INTERNET = "192.168.1.5", "1.2.3.4"
SIGN_IN = {"smtp_user": "office", "smtp_password": "secret"}


class Inbox:
    def __init__(self):
        self.replies, self.received, self.passwords, self.encrypted = {}, [], [], []

    async def handle_MAIL(self, server, session, envelope, address, options):
        envelope.mail_from = address
        return self.replies.get("MAIL", "250 OK")

    async def handle_RCPT(self, server, session, envelope, address, options):
        envelope.rcpt_tos.append(address)
        return self.replies.get(address, "250 OK")

    async def handle_DATA(self, server, session, envelope):
        if "DATA" not in self.replies:
            self.received += envelope.rcpt_tos
            self.message = message_from_bytes(envelope.content, policy=policy.default)
            self.encrypted.append(bool(server.transport.get_extra_info("ssl_object")))
        return self.replies.get("DATA", "250 OK")

    def sign_in(self, server, session, envelope, mechanism, login):
        self.passwords.append(login.password)
        return AuthResult(success=login.password == b"secret", handled=False)


@pytest.fixture
def serve(monkeypatch, tmp_path):
    servers = []

    def serve(*, certificate=None, seems_at=None, implicit_tls=False, **settings):
        inbox, port, options = Inbox(), free_port(), {}
        if certificate:
            authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
            authority.issue_cert("127.0.0.1").configure_cert(context)
            options["ssl_context" if implicit_tls else "tls_context"] = context
        if certificate == "trusted":
            authority.cert_pem.write_to_path(tmp_path / "authority.pem")
            monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
        if implicit_tls:
            monkeypatch.setattr(outbox, "IMPLICIT_TLS_PORT", port)
        if seems_at:  # only how the connection is judged: it is still made to loopback
            monkeypatch.setattr(outbox, "_peer", lambda server: ip_address(seems_at))
        servers.append(
            Controller(
                inbox, "127.0.0.1", port, authenticator=inbox.sign_in, auth_require_tls=False, **options
            )
        )
        servers[-1].start()
        usual = {"contact_email": "office@example.com", "smtp_host": "127.0.0.1", "smtp_port": port}
        Installation(**usual | settings).save()
        return inbox

    yield serve
    for server in servers:
        server.stop()


def write_to(*recipients, **options):
    mail.send(recipients, "console/mail/test.txt", **options)


def states():
    run_job("deliver_mail", at_once=True)
    return dict(Mail.objects.values_list("recipient", "state"))


def test_a_passing_failure_is_retried_for_that_recipient_alone_and_a_lasting_one_never(serve):
    inbox = serve()
    inbox.replies = {ANN: "451 Try later", BOB: "550 No such user"}
    write_to(ANN, BOB, CY)
    assert states() == {ANN: "waiting", BOB: "refused", CY: "sent"}
    assert Mail.objects.to(BOB).get().error == "The mail server answered: 550 No such user"
    assert not outbox.due().exists()
    inbox.replies = {}
    assert states() == {ANN: "sent", BOB: "refused", CY: "sent"}
    assert inbox.received == [CY, ANN]


@pytest.mark.parametrize(
    ("step", "reply", "state"),
    [
        ("DATA", "554 Spam", "refused"),
        ("DATA", "452 Disk full", "waiting"),
        ("MAIL", "553 Not your address", "waiting"),
        (ANN, "530 Authentication required", "waiting"),
    ],
)
def test_only_a_refusal_of_this_very_message_is_lasting(serve, step, reply, state):
    serve().replies = {step: reply}
    write_to(ANN)
    assert states() == {ANN: state}
    assert reply in Mail.objects.get().error


def test_a_server_that_hangs_up_leaves_the_rest_waiting(serve):
    inbox = serve()
    inbox.replies = {BOB: "421 Shutting down"}
    write_to(ANN, BOB, CY)
    assert states() == {ANN: "sent", BOB: "waiting", CY: "waiting"}
    assert Mail.objects.in_trouble().count() == 2


def test_a_wrong_password_loses_no_mail(serve):
    serve(**SIGN_IN | {"smtp_password": "wrong"})
    write_to(ANN)
    assert states() == {ANN: "waiting"}
    assert "535" in Mail.objects.get().error


def test_refused_mail_is_on_today_until_it_is_sent_again_or_given_up(serve, owner_client):
    inbox = serve()
    inbox.replies = dict.fromkeys([ANN, BOB], "550 No such user")
    write_to(ANN, BOB)
    states()
    assert all(address in owner_client.get("/admin/").text for address in (ANN, BOB))
    assert ANN in owner_client.get("/admin/core/mail/?trouble=1").text
    inbox.replies = {}
    for action, address in (("send_now", ANN), ("drop", BOB)):
        chosen = Mail.objects.to(address).get().pk
        owner_client.post("/admin/core/mail/", {"action": action, "_selected_action": chosen})
    run_queued_jobs()
    assert states() == {ANN: "sent", BOB: "dropped"}
    assert "Mail not sent" not in owner_client.get("/admin/").text


def test_setting_a_server_sends_no_stale_notices(serve):
    write_to(ANN, good_for=timedelta(seconds=-1))
    write_to(BOB)
    inbox = serve()
    assert states() == {ANN: "dropped", BOB: "sent"}
    assert inbox.received == [BOB]


@pytest.mark.parametrize(
    ("seems_at", "certificate", "settings", "encrypted"),
    [
        (None, None, SIGN_IN, False),
        (LAN, None, {}, False),
        (LAN, "its own", {}, True),
        (LAN, "trusted", SIGN_IN, True),
        (INTERNET, "trusted", SIGN_IN, True),
        (INTERNET, "trusted", SIGN_IN | {"implicit_tls": True}, True),
    ],
)
def test_tls_is_used_where_offered_and_not_forced_on_a_relay(
    serve, seems_at, certificate, settings, encrypted
):
    inbox = serve(seems_at=seems_at, certificate=certificate, **settings)
    write_to(ANN)
    assert (states(), inbox.encrypted) == ({ANN: "sent"}, [encrypted])


@pytest.mark.parametrize(
    ("seems_at", "certificate", "settings", "cause"),
    [
        (LAN, None, SIGN_IN, "the password was not sent"),
        (LAN, "its own", SIGN_IN, "certificate verify failed"),
        (INTERNET, None, {}, "unencrypted"),
        (INTERNET, "its own", {}, "certificate verify failed"),
    ],
)
def test_passwords_and_the_internet_need_a_checked_certificate(serve, seems_at, certificate, settings, cause):
    inbox = serve(seems_at=seems_at, certificate=certificate, **settings)
    write_to(ANN)
    assert (states(), inbox.passwords) == ({ANN: "waiting"}, [])
    assert cause in Mail.objects.get().error


def test_names_and_domains_with_accents_arrive(serve):
    inbox = serve(legal_name="Außenwerbung, 서울", contact_email="post@münchen.example")
    write_to("ann@köln.example")
    states()
    assert inbox.received == ["ann@xn--kln-sna.example"]
    assert inbox.message["Subject"] == "Mail from Außenwerbung, 서울 works"
    assert inbox.message["From"].addresses[0].addr_spec == "post@xn--mnchen-3ya.example"


def test_an_address_that_cannot_be_written_does_not_stop_the_outbox(serve):
    serve()
    write_to("a\nb@example.com", BOB)
    assert states() == {"a\nb@example.com": "refused", BOB: "sent"}


def test_mail_that_nobody_could_send_is_not_kept_for_ever():
    for recipient, age in ((ANN, 91), (BOB, 89)):
        write_to(recipient)
        Mail.objects.to(recipient).update(created_at=timezone.now() - timedelta(days=age))
    run_job("prune_mail_and_sign_ins")
    assert Mail.objects.get().recipient == BOB
