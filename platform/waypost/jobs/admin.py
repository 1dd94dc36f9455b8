from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.html import format_html

from waypost.core.console import Entry, Menu, ReadOnlyAdmin, render_page
from waypost.jobs import model_pages, queue  # noqa: F401  (model_pages registers its pages)
from waypost.jobs.dispatch import worker_is_alive
from waypost.jobs.models import Job, ModelVersion


class RoutineFilter(admin.SimpleListFilter):
    """The timetable's successes would bury everything else, so they are shown only on request."""

    title = "routine work"
    parameter_name = "routine"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("shown", "With the timetable's finished jobs")]

    def queryset(self, request: HttpRequest, jobs: QuerySet[Job]) -> QuerySet[Job]:
        return jobs if self.value() else jobs.exclude(period__isnull=False, status=Job.Status.SUCCEEDED)


@admin.register(Job)
class JobAdmin(ReadOnlyAdmin):
    menu = Menu(Entry.ACTIVITY, 10)
    introduction = "Imports, training and other background work appear here, with their progress."
    list_display = ["title", "status", "done", "outcome", "created_by", "created_at"]
    list_select_related = ["created_by"]
    list_filter = ["status", "queue", RoutineFilter]
    search_fields = ["title"]

    @admin.display(description="Progress")
    def done(self, job: Job) -> str:
        return format_html('<progress value="{}" aria-label="Progress"></progress>', f"{job.progress:.2f}")

    @admin.display(description="Step or error")
    def outcome(self, job: Job) -> str:
        return job.error[:120] or job.step

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        job = get_object_or_404(Job, pk=int(object_id) if object_id.isdecimal() else 0)
        may_control = request.user.has_perm("jobs.change_job")
        if request.method != "POST":
            context = {"job": job, "may_control": may_control, "has_worker": worker_is_alive()}
            return render_page(request, "jobs/job.html", job.title, **context)
        if not may_control:
            raise PermissionDenied
        if "retry" in request.POST:
            job = queue.retry(job, request.user)
        else:
            queue.cancel(job.pk)
        return redirect("admin:jobs_job_change", job.pk)


@admin.register(ModelVersion)
class ModelVersionAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "is_live", "is_pinned", "verdict", "created_at"]
    list_filter = ["learner", "is_live"]
    exclude = ["file"]
