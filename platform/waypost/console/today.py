from django.conf import settings

from waypost.core.models import Installation, Mail
from waypost.core.tiles import Chore, Step, at

TILES = [
    Step(
        "Set up the business",
        0,
        is_needed=lambda: not Installation.current().pk,
        page=at("installation_settings"),
        permission="core.change_installation",
    ),
    Step(
        "Set a mail server",
        500,
        is_needed=lambda: not (Installation.current().smtp_host or settings.DEMO),
        page=at("installation_settings"),
        hint="Without a mail server, mail stays in the outbox, "
        "and nobody who signs up can confirm their address.",
        permission="core.change_installation",
    ),
    Chore(
        "Mail not sent",
        520,
        icon="mail-warning",
        records=lambda _: Mail.objects.in_trouble(),
        item=lambda mail: (
            f"{mail.recipient}: {mail}",
            at("core_mail_changelist", trouble="1", q=mail.recipient),
        ),
        page=at("core_mail_changelist", trouble="1"),
        permission="core.view_mail",
    ),
]
