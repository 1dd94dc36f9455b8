from waypost.core.tiles import Chore, at
from waypost.jobs.queue import failures_to_look_at

TILES = [
    Chore(
        "Failed jobs",
        510,
        icon="circle-x",
        records=lambda _: failures_to_look_at(),
        item=lambda job: (job, at("jobs_job_change", job.pk)),
        page=at("jobs_job_changelist", status__exact="failed"),
    )
]
