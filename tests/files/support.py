"""Importing and exporting in a line."""

import csv
import io
import zipfile

import pytest
import xlsxwriter
from PIL import Image

from waypost.core.models import Installation
from waypost.files.exporting import export_table
from waypost.files.importing import import_files
from waypost.files.options import Options
from waypost.files.report import Stopped
from waypost.files.writing import csv_chunks


def load(kind, content, name="table.csv", **options):
    data = content.encode() if isinstance(content, str) else content
    return import_files(kind, [(name, io.BytesIO(data))], Options(**options))


def asked(kind, content, **options):
    """The keys of the questions that the import stops with."""
    with pytest.raises(Stopped) as stop:
        load(kind, content, **options)
    return [question.key for question in stop.value.report.open_questions]


def counts(report):
    return report.new, report.changed, report.unchanged, report.bad


def said(report):
    return "\n".join(report.notes)


def exported_text(kind, first=None, last=None):
    return "".join(csv_chunks(*export_table(kind, first, last)))


def exported(kind, first=None, last=None):
    return list(csv.DictReader(io.StringIO(exported_text(kind, first, last), newline="")))


def install(**settings):
    Installation(**settings).save()


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def workbook(**sheets):
    saved = io.BytesIO()
    options = {"in_memory": True, "default_date_format": "dd/mm/yyyy hh:mm", "strings_to_formulas": False}
    with xlsxwriter.Workbook(saved, options) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return saved.getvalue()


def picture(colour="teal"):
    saved = io.BytesIO()
    Image.new("RGB", (8, 6), colour).save(saved, "JPEG")
    return saved.getvalue()
