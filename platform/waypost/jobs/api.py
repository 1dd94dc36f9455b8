from typing import Any

from rest_framework import serializers
from rest_framework.response import Response

from waypost.api.base import Input, Records, post_action, served_at, step, takes
from waypost.jobs import queue, versions
from waypost.jobs.learners import all_learners, get_learner
from waypost.jobs.models import Job, ModelVersion


class JobSerializer(serializers.ModelSerializer[Job]):
    class Meta:
        model = Job
        exclude = ["period", "published_at", "lease_until", "created_by"]


@served_at("jobs")
class Jobs(Records):
    area = "jobs"
    queryset = Job.objects.all()
    serializer_class = JobSerializer
    filterset_fields = ["kind", "status"]

    @step()
    def cancel(self, job: Job) -> None:
        queue.cancel(job.pk)


class ModelVersionSerializer(serializers.ModelSerializer[ModelVersion]):
    class Meta:
        model = ModelVersion
        exclude = ["file", "checksum", "data_mark"]


class ModelChoiceSerializer(Input):
    model = serializers.ChoiceField(sorted(all_learners()))


class TrainingSerializer(ModelChoiceSerializer):
    variant = serializers.CharField(max_length=30, default="default")


@served_at("models")
class Models(Records):
    area = "jobs"
    queryset = ModelVersion.objects.all()
    serializer_class = ModelVersionSerializer
    filterset_fields = ["learner", "is_live"]

    @post_action()
    @takes(TrainingSerializer, responses={202: JobSerializer})
    def train(self, **asked: Any) -> Response:
        get_learner(asked["model"], asked["variant"])
        return self._queued("train", asked)

    @post_action()
    @takes(ModelChoiceSerializer, responses={202: JobSerializer})
    def evaluate(self, **asked: Any) -> Response:
        """The job's result is the backtest."""
        return self._queued("evaluate", asked)

    @step()
    def pin(self, version: ModelVersion) -> None:
        """Serve this version until it is unpinned. Pinning an older one rolls back."""
        versions.pin(version)

    @step()
    def unpin(self, version: ModelVersion) -> None:
        versions.unpin(version.learner)

    def _queued(self, kind: str, arguments: dict[str, Any]) -> Response:
        return Response(JobSerializer(queue.enqueue(kind, created_by=self.user, **arguments)).data, 202)
