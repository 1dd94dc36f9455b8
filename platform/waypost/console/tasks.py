from datetime import timedelta

from django.contrib.sessions.models import Session
from django.utils import timezone

from waypost.console import outbox
from waypost.core.models import Installation, Mail
from waypost.jobs.queue import job
from waypost.jobs.runs import Run

SENT_MAIL_KEPT, UNSENT_MAIL_KEPT = timedelta(days=30), timedelta(days=90)


@job("Send mail", every=timedelta(seconds=10), only_if=lambda: outbox.due().exists())
def deliver_mail(run: Run, at_once: bool = False) -> None:
    installation = Installation.objects.first() or Installation()
    outbox.drop_stale()
    outbox.deliver(list(outbox.due(at_once=at_once)[:500]), installation)


@job("Forget old mail and sign-ins", every=timedelta(days=1))
def prune_mail_and_sign_ins(run: Run) -> None:
    Mail.objects.filter(sent_at__lt=timezone.now() - SENT_MAIL_KEPT).delete()
    Mail.objects.filter(sent_at=None, created_at__lt=timezone.now() - UNSENT_MAIL_KEPT).delete()
    Session.objects.filter(expire_date__lt=timezone.now()).delete()
