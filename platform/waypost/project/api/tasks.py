from datetime import timedelta

from django.utils import timezone

from waypost.jobs.queue import job
from waypost.jobs.runs import Run
from waypost.project.api.models import RememberedAnswer


@job("Forget old API answers", every=timedelta(days=1))
def prune_remembered_answers(run: Run) -> None:
    RememberedAnswer.objects.filter(created_at__lt=timezone.now() - timedelta(days=30)).delete()
