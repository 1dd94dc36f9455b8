from dataclasses import replace
from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.text import slugify

from waypost.core.console import Entry, Menu, ReadOnlyAdmin, page, render_page
from waypost.errors import Refusal
from waypost.files import uploads
from waypost.files.exporting import export_table
from waypost.files.forms import ExportForm, MappingForm, UploadForm
from waypost.files.lists import list_as_table
from waypost.files.models import Upload
from waypost.files.registry import importable
from waypost.files.writing import FORMATS, download
from waypost.jobs.dispatch import worker_is_alive


def _add_export_action(file_format: str) -> None:
    @admin.action(description=f"Export as {file_format.upper()}", permissions=["view"])
    def export(record_admin: Any, request: HttpRequest, records: QuerySet[Any]) -> Any:
        name = slugify(record_admin.opts.verbose_name_plural)
        try:
            return download(name, file_format, *list_as_table(record_admin, request, records))
        except Refusal as refusal:
            return messages.error(request, str(refusal))

    admin.site.add_action(export, f"export_{file_format}")


for each in FORMATS:
    _add_export_action(each)


@admin.register(Upload)
class UploadAdmin(ReadOnlyAdmin):
    """Its views ask for the right to change the kind that is imported, which differs by role."""

    list_display = ["name", "kind", "state", "created_by", "created_at", "imported_at"]
    list_select_related = ["created_by", "job"]
    list_filter = ["kind"]
    search_fields = ["name"]

    def add_view(self, request: Any, *args: Any, **kwargs: Any) -> HttpResponse:
        if request.method != "POST":
            return redirect("admin:import_and_export")
        form = UploadForm(request.user, request.POST, request.FILES)
        if form.is_valid():
            try:
                return redirect(uploads.receive(**form.cleaned_data, by=request.user))
            except Refusal as refusal:
                form.add_error("file", str(refusal))
        return _start_page(request, form, ExportForm(request.user))

    def change_view(self, request: Any, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        upload = _own_upload(request, int(object_id) if object_id.isdecimal() else 0)
        form = MappingForm(upload, request.POST if request.method == "POST" else None)
        if form.is_valid():
            options = form.options(dry_run="import" not in request.POST)
            if request.POST.get("import") == "the rest":
                options = replace(options, skip_bad_rows=True)
            try:
                if not uploads.may_import(request.user, upload.kind, create_missing=options.create_missing):
                    raise Refusal("Your role cannot create those records. Ask for them to be added first.")
                uploads.start(upload, options, by=request.user)
                return redirect(upload)
            except Refusal as refusal:
                messages.error(request, str(refusal))
        meta = form.kind.model._meta
        return render_page(
            request,
            "files/upload.html",
            f"Import {upload.kind}",
            upload=upload,
            form=form,
            has_worker=worker_is_alive(),
            records=f"admin:{meta.app_label}_{meta.model_name}_changelist",
        )


@page("files/", permission="files.view_upload", menu=Menu(Entry.FILES, 10, "Import and export"))
def import_and_export(request: Any) -> Any:
    form = ExportForm(request.user, request.GET if "table" in request.GET else None)
    if form.is_valid():
        table, first, last, file_format = form.cleaned_data.values()
        try:
            return download(table, file_format, *export_table(table, first, last))
        except Refusal as refusal:
            form.add_error(None, str(refusal))
    return _start_page(request, UploadForm(request.user, initial={"kind": request.GET.get("kind")}), form)


@page("files/templates/<slug:kind>.<slug:file_format>", permission="files.view_upload")
def import_template(request: HttpRequest, kind: str, file_format: str) -> Any:
    if kind not in importable() or file_format not in FORMATS:
        raise Http404
    fields = importable()[kind].fields
    example = [[field.example for field in fields]]
    return download(f"{kind}-template", file_format, [field.name for field in fields], example)


@page("files/bad-rows/<int:pk>/", permission="files.view_upload")
def bad_rows(request: HttpRequest, pk: int) -> Any:
    upload = _own_upload(request, pk)
    if not upload.bad_rows:
        raise Http404
    name = f"{upload.kind}-bad-rows.{str(upload.bad_rows.name).rpartition('.')[2]}"
    return FileResponse(upload.bad_rows.open(), as_attachment=True, filename=name)


def _own_upload(request: Any, pk: int) -> Upload:
    upload = get_object_or_404(Upload.objects.select_related("job"), pk=pk)
    if not uploads.may_import(request.user, upload.kind):
        raise PermissionDenied
    return upload


def _start_page(request: HttpRequest, upload_form: UploadForm, export_form: ExportForm) -> HttpResponse:
    return render_page(
        request,
        "files/start.html",
        "Import and export",
        upload_form=upload_form,
        export_form=export_form,
        kinds=[importable()[name] for name in upload_form.kinds],
        recent=Upload.objects.filter(kind__in=upload_form.kinds).select_related("job")[:8],
    )
