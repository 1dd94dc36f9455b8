from datetime import timedelta

from django.utils import timezone

from waypost.api.models import RememberedAnswer
from waypost.core.limits import forget_ended_periods
from waypost.jobs.queue import job
from waypost.jobs.runs import Run


@job("Forget ended rate limits", every=timedelta(hours=1))
def prune_rate_counters(run: Run) -> None:
    forget_ended_periods()


@job("Forget old API answers", every=timedelta(days=1))
def prune_remembered_answers(run: Run) -> None:
    RememberedAnswer.objects.filter(created_at__lt=timezone.now() - timedelta(days=30)).delete()
