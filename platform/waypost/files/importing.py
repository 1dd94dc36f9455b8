"""The one pipeline behind the command, the admin and the API: read and check everything, then store it."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from typing import IO, Any

from django.core.exceptions import ValidationError
from django.db import transaction

from waypost.accounts.models import User
from waypost.core.models import Installation
from waypost.core.sql import take_turn
from waypost.core.validators import validate_locale
from waypost.errors import Refusal
from waypost.files import limits, meanings, parts, photos, zones
from waypost.files.batches import Batch, Importing
from waypost.files.cells import Reference, Time
from waypost.files.checking import (
    check_times_and_repeats,
    places_of,
    resolve_again,
    resolve_references,
    settle,
)
from waypost.files.mapping import POINT_NAMES, Unmapped, check_required, map_columns, recogniser
from waypost.files.options import Options
from waypost.files.parsing import check_frame, parse_table
from waypost.files.reading.archives import Member, members
from waypost.files.reading.documents import read_records
from waypost.files.reading.formats import TABLE_SUFFIXES, TEXT_SUFFIXES, read_grid
from waypost.files.reading.grids import Grid
from waypost.files.reading.non_data import data_rows
from waypost.files.reading.tables import Table, read_table
from waypost.files.registry import Kind, get_kind
from waypost.files.report import BadRows, Layout, OpenQuestions, Report, counted
from waypost.files.streaming import Shelf, read_pieces
from waypost.learning.results import Progress, no_progress

Files = Sequence[tuple[str, IO[bytes]]]
SAMPLE_ROWS = 5
READING_SHARE = 0.4  # of the progress bar


def import_files(
    kind: str, files: Files, options: Options | None = None, progress: Progress | None = None
) -> Report:
    """Import named, open files. Raises `Stopped`, or another `Refusal` if a file cannot be read."""
    with Import(kind, options or Options()) as run:
        run.read_files(files, progress)
        return run.store(progress=progress)


def import_rows(kind: str, rows: Sequence[Mapping[str, Any]], options: Options | None = None) -> Report:
    """The same for JSON objects. Problems number them from 1."""
    with Import(kind, options or Options()) as run:
        run.read_rows(rows)
        return run.store()


class Import:
    """Reading takes no lock. Storing is one transaction or, for a long log, one for each part."""

    def __init__(self, kind: str | Kind, options: Options, by: User | None = None) -> None:
        self.kind = get_kind(kind) if isinstance(kind, str) else kind
        self.options = replace(options, locale=options.locale or Installation.current().locale)
        _check_options(self.kind, self.options)
        self.report = Report(self.kind.name)
        self._importing = Importing(
            self.kind, self.options, self.report, meanings.meanings_for(self.kind.name, options.meanings)
        )
        if by:
            self._importing.may = by.has_perm
        self._recognise = recogniser(self.kind, self.options)
        self._batches = Shelf(may_use_disk=self.kind.streams)
        self._record_spooled: Callable[[], object] | None = None
        self._made_notes: list[str] = []
        self._creations: list[Callable[[], Report]] = []

    def __enter__(self) -> "Import":
        return self

    def __exit__(self, *error: object) -> None:
        self._batches.close()
        if not self.report.saved:
            self._importing.undoing.close()
            if error[0]:
                self.report.notes = [note for note in self.report.notes if note not in self._made_notes]

    def read_files(self, files: Files, progress: Progress | None = None) -> None:
        self._take(self._batches_of(files, progress or no_progress))

    def read_rows(self, rows: Sequence[Mapping[str, Any]]) -> None:
        self._take(self._batches_in("", read_records(rows)) if rows else [])

    def store(
        self, last_step: Callable[[], object] | None = None, progress: Progress | None = None
    ) -> Report:
        """`last_step` runs in the last transaction, once every row is in. A dry run never reaches it."""
        progress = progress or no_progress
        progress(READING_SHARE, "Checking the rows" if self.options.dry_run else "Saving the rows")
        weight = self._batches.rows * self.kind.row_weight
        if in_parts := self.kind.parts_by and weight > parts.ROWS_AT_ONCE:
            self._importing.is_in_parts = True
            self._check_ahead(self._batches)
            with ExitStack() as until_first_part:
                if self.kind.together and self._creations:  # its first part may yet be refused, for a clash
                    until_first_part.enter_context(transaction.atomic())
                self._create_missing(self._batches)
                self._store_in_parts(self._batches, progress, until_first_part.close)
            for batch in self._batches if self.report.bad else ():
                self._keep_bad_rows(batch)
        with transaction.atomic():
            take_turn(f"import {self.kind.name}")
            for batch in () if in_parts else self._batches:
                settle(batch, self._create)
                if self.kind.store and len(batch.frame):
                    self._store(batch)
                self._keep_bad_rows(batch)
            self._refuse_bad_rows()
            if self._record_spooled:
                self._record_spooled()
            meanings.remember(self.kind.name, self.options.meanings)
            if self.options.dry_run:
                transaction.set_rollback(True)
            elif last_step:
                last_step()
        self.report.saved = not self.options.dry_run
        return self.report

    def _store(self, batch: Batch) -> None:
        assert self.kind.store
        frame = batch.frame  # `store` may put another in its place
        notes_before = len(self.report.notes)
        self.kind.store(batch)
        self._made_notes += self.report.notes[notes_before:]
        batch.add_to_totals("imported", frame)

    def _check_ahead(self, batches: Shelf) -> None:
        """Find every bad row before anything is committed. Missing records are only rehearsed until then."""
        with _rolled_back() if self.options.create_missing else nullcontext():
            for batch in batches:
                resolve_references(batch, self._create)
        for batch in batches:
            check_times_and_repeats(batch)
        self._refuse_bad_rows()

    def _create_missing(self, batches: Shelf) -> None:
        if not self._creations:
            return
        if not self.options.dry_run:
            with transaction.atomic():
                for create in self._creations:
                    create()
        for batch in batches:
            batch.count(new=resolve_again(batch))  # in a dry run, the rows of records yet to be made

    def _store_in_parts(self, batches: Shelf, progress: Progress, after_part: Callable[[], None]) -> None:
        total, done, turns = batches.rows, 0, parts.Turns(self.kind.row_weight)
        verb = "Checked" if self.options.dry_run else "Saved"
        try:
            for part in (part for batch in batches.regrouped() for part in turns.parts_of(batch)):
                rows = len(part.frame)
                with _rolled_back() if self.options.dry_run else transaction.atomic():
                    take_turn(f"import {self.kind.name}")
                    self._store(part)
                    self._refuse_bad_rows()
                after_part()
                done += rows
                share = READING_SHARE + (1 - READING_SHARE) * done / total
                progress(share, f"{verb} {done:,} of {total:,} rows")
        except BaseException as error:
            if done and not self.options.dry_run:
                error.add_note(
                    f"{done:,} of {total:,} rows were saved. Import the file again to add the rest."
                )
            raise

    def _take(self, batches: Iterable[Batch]) -> None:
        if self.kind.spool:
            self._record_spooled = self.kind.spool(self._settled(batches), self._importing)
        else:
            self._batches.extend(batches)

    def _settled(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        for batch in batches:
            settle(batch, self._create)
            if len(batch.frame):
                frame = batch.frame
                yield batch
                batch.add_to_totals("imported", frame)
            self._keep_bad_rows(batch)
        self._refuse_bad_rows()

    def _batches_of(self, files: Files, progress: Progress) -> Iterator[Batch]:
        for number, (name, file) in enumerate(files):
            size, found, passed_over = max(file.seek(0, 2), 1), False, []
            for member in members(name, file):
                files_read = number + file.tell() / size * member.in_archive
                progress(READING_SHARE * files_read / len(files), f"Reading {name}")
                try:
                    yield from self._read_member(member)
                    found = True
                except _NotData as reason:
                    passed_over.append((member.name, str(reason)))
            if not found:
                reasons = [reason for _, reason in passed_over if reason]
                raise Refusal(reasons[0] if reasons else f"{name} holds no table.")
            if passed_over:
                names = ", ".join(each for each, _ in passed_over[:5])
                self.report.note(f"{name}: passed over {counted(len(passed_over), 'other file')}: {names}.")

    def _read_member(self, member: Member) -> Iterator[Batch]:
        for reader in self.kind.readers:
            if (frames := reader(member)) is not None:
                yield from (check_frame(self._importing, member.name, frame) for frame in frames)
                return
        if member.suffix in photos.SUFFIXES and self.kind.field("photo"):
            photos.keep(self._importing.pictures, member.name, member.read(limits.PICTURE_BYTES))
            return
        if member.in_archive and member.suffix not in (*TABLE_SUFFIXES, *TEXT_SUFFIXES):
            raise _NotData
        tables_before = len(self.report.layouts)
        try:
            with _naming(member.name):
                grid = read_grid(member, self.options, self._recognise, streaming=self.kind.streams)
                yield from self._batches_in(member.name, grid)
        except Refusal as refusal:
            fitted = any(layout.mapping for layout in self.report.layouts[tables_before:])
            is_other = isinstance(refusal, Unmapped) or member.suffix in TEXT_SUFFIXES
            if member.in_archive and is_other and not fitted:
                raise _NotData(refusal) from None
            raise

    def _batches_in(self, name: str, grid: Grid) -> Iterator[Batch]:
        """One, unless the table is read in pieces."""
        has_header, tally, mapping = self.options.has_header, Counter[str](), None
        if self.kind.streams:
            tables: Iterable[Table] = read_pieces(grid, self._recognise, has_header=has_header)
        else:
            tables = [read_table(grid, self._recognise, has_header=has_header)]
        for table in tables:
            table, columns = data_rows(table, grid.notes), dict[str, str]()
            if self.kind.adapt:
                table, columns = self.kind.adapt(table, grid.notes)
            mapping = mapping or self._mapping_of(name, table, grid, columns)
            batch = self._batch_of(name, table, grid, mapping)
            batch.tally = tally
            yield batch

    def _mapping_of(self, name: str, table: Table, grid: Grid, known: dict[str, str]) -> dict[str, list[int]]:
        known = {field: column for field, column in known.items() if field not in self.options.values}
        options = replace(self.options, mapping={**known, **self.options.mapping})
        sample = [table.row(row)[: table.width] for row in range(min(SAMPLE_ROWS, len(table.row_numbers)))]
        self.report.layouts.append(layout := Layout(name, table.headers, sample, grid.sheets))
        layout.mapping = map_columns(self.kind, table, options, self._importing.ask)
        check_required(self.kind, table, layout.mapping, self.options)
        return layout.mapping

    def _batch_of(self, name: str, table: Table, grid: Grid, mapping: dict[str, list[int]]) -> Batch:
        batch = parse_table(self._importing, name, table, grid, mapping)
        headers = {field: batch.columns[field].header for field in mapping}
        if renamed := [f"{field} from “{header}”" for field, header in headers.items() if header != field]:
            batch.note(f"Took {', '.join(renamed)}.")
        for note in grid.notes:
            batch.note(note)
        return batch

    def _create(self, batch: Batch, name: str, reference: Reference, codes: list[str]) -> None:
        other = get_kind(reference.kind)
        given = {
            key: value
            for key, value in self.options.values.items()
            if other.field(key) and not self.kind.field(key) and value != zones.LOCAL
        }
        values = {**reference.defaults, **given}
        options = Options(values=values, answers={"twins": "different"}, locale=self.options.locale)
        places = places_of(batch, name, codes) if other.field("latitude") else []
        placed = self._import_others(other, places, replace(options, skip_bad_rows=True))
        rest = self._import_others(other, [{"code": code} for code in codes], options)
        verb = "Would create" if self.options.dry_run else "Created"
        self._note_made(f"{verb} {counted(placed.new + rest.new, str(other.model._meta.verbose_name))}.")
        if placed.new:
            self._note_made(f"Took the coordinates of {placed.new:,} of them from the file.")
        for assumption in (*placed.notes, *rest.notes):
            self._note_made(assumption)

    def _note_made(self, text: str) -> None:
        """A note that is true only if the import goes through."""
        self._made_notes.append(text)
        self.report.note(text)

    def _import_others(self, kind: Kind, rows: list[dict[str, str]], options: Options) -> Report:
        self._creations.append(partial(import_rows, kind.name, rows, options))
        return self._creations[-1]()

    def _keep_bad_rows(self, batch: Batch) -> None:
        if self.options.skip_bad_rows and (text := batch.bad_rows_as_csv()):
            self.report.bad_rows.append((batch.file, text))

    def _refuse_bad_rows(self) -> None:
        if self.report.bad and not self.options.skip_bad_rows:
            raise BadRows(self.report)
        if self.report.open_questions:
            raise OpenQuestions(self.report)


class _NotData(Exception):
    """A file in an archive, such as a README, that is not what is being imported."""


@contextmanager
def _rolled_back() -> Iterator[None]:
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


@contextmanager
def _naming(file: str) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        refusal.args = (f"{file}: {refusal}",)
        raise


def _check_options(kind: Kind, options: Options) -> None:
    names = [field.name for field in kind.fields]
    theirs = {field.name for other in kind.creatable() for field in other.fields if field.name != "code"}
    has_times = any(isinstance(field.cell, Time) for field in kind.fields)
    for zone in filter(None, [options.zone, options.values.get("timezone") if has_times else ""]):
        try:
            zones.read_zone(zone)
        except ValueError:
            raise Refusal(
                f"“{zone}” is not a time zone. Write it like Europe/Berlin, UTC or local."
            ) from None
    for name, _, word in (key.partition(":") for key in options.meanings):
        if name not in names or not word.strip():
            raise Refusal(f"Explain a word as FIELD:WORD=VALUE. The fields are {', '.join(names)}.")
    for name in (*options.mapping, *options.values):
        if name == "timezone" and has_times and name not in options.mapping:
            continue
        is_point = name in POINT_NAMES and "latitude" in names and name in options.mapping
        if name in theirs and name not in names and name in options.values:
            if not options.create_missing:
                raise Refusal(
                    f"{name} is not a field of {kind.name}. It can be set only with --create-missing."
                )
        elif name not in names and not is_point:
            raise Refusal(f"“{name}” is not a field of {kind.name}. The fields are {', '.join(names)}.")
        if options.mapping.get(name) and name in options.values:
            raise Refusal(f"{name} is both mapped and set. Choose one.")
    try:
        validate_locale(options.locale)
    except ValidationError as error:
        raise Refusal(error.messages[0]) from None
