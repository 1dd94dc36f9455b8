"""A storage that, like a bucket, gives neither paths nor files with descriptors."""

from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage, Storage


class PathlessStorage(Storage):
    def __init__(self):
        self._hidden = FileSystemStorage(settings.DATA_FOLDER / "bucket")
        for name in ("delete", "exists", "get_modified_time", "listdir", "size"):
            setattr(self, name, getattr(self._hidden, name))

    def _open(self, name, mode="rb"):
        with self._hidden.open(name) as file:
            return ContentFile(file.read(), name)

    def _save(self, name, content):
        return self._hidden.save(name, content)
