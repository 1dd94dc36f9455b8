"""Storing a table of faces or of their rates, and settling what it leaves unsaid."""

from collections import Counter
from typing import TYPE_CHECKING, Any

from django.core.exceptions import ValidationError

from billboards.estate.changes import DEFAULT_LOOP_SLOTS, check_change, slots_for, zone_at
from billboards.estate.sites import group_into_sites
from billboards.estate.swaps import Swaps
from billboards.estate.trade_words import TIME_WORDS
from billboards.inventory.models import Face, FacePhoto, Rate, RatePeriod
from billboards.inventory.sizes import height_first_in, read_size
from waypost.core.models import Installation
from waypost.files.cells import words
from waypost.files.photos import attach_photo, picture_named
from waypost.files.questions import Question
from waypost.files.report import counted, quoted
from waypost.files.storing import save_by_code, save_records

if TYPE_CHECKING:
    from waypost.files.batches import Batch

Values = dict[str, Any]


def store_faces(batch: "Batch") -> None:
    if not batch.importing.may("billboards.change_rate") and batch.frame.columns.isin(Rate.FIELDS).any():
        batch.frame = batch.frame.drop(columns=list(Rate.FIELDS), errors="ignore")
        batch.note("Left out the rates, which only Sales or an owner may change.")
    importer = _Importer(batch)
    save_by_code(batch, importer.prepare)
    group_into_sites(importer.moved)
    _note(batch, importer.assumed)


def store_rates(batch: "Batch") -> None:
    assumed: Counter[str] = Counter()

    def prepare(face: Face, values: Values) -> None:
        del values["face"]
        _settle_rate_period(batch, assumed, face, values)

    save_records(batch, batch.related["face"], lambda values: values["face"].pk, prepare)
    _note(batch, assumed)


def store_photos(batch: "Batch") -> None:
    """A photo is known by its face and its content, or by the name that an export gave it."""
    kept = FacePhoto.objects.filter(face__in=batch.related["face"])
    stored = {(each.face_id, each.photo.name): each for each in kept}
    names, seen = {}, set()
    for row, values in batch.records():
        face, named = values["face"].pk, values["photo"]
        try:
            name = named if (face, named) in stored else picture_named(batch, FacePhoto(), named)
        except ValidationError as error:
            batch.reject([row], "photo", error.messages[0])
            continue
        if (face, name) in seen:
            batch.reject([row], "photo", "another row gives this face the same picture")
        names[row] = name
        seen.add((face, name))
    batch.drop_rejected()
    batch.frame = batch.frame.assign(photo=[names[row] for row in batch.frame.index])
    save_records(batch, stored, lambda values: (values["face"].pk, values["photo"]))


def _note(batch: "Batch", assumed: Counter[str]) -> None:
    for assumption, faces in assumed.items():
        batch.note(assumption.format(counted(faces, "face")))


class _Importer:
    def __init__(self, batch: "Batch") -> None:
        self.batch, self.swaps = batch, Swaps()
        self.assumed: Counter[str] = Counter()
        self.moved: set[int] = set()
        self.unmapped_zone = _shared_zone(batch)
        self.height_first = _order_of_sizes(batch)

    def prepare(self, face: Face, values: Values) -> None:
        self._settle_kind(face, values)
        self._settle_zone(face, values)
        _settle_rate_period(self.batch, self.assumed, face, values)
        self._settle_size(face, values)
        check_change(face, values)
        attach_photo(self.batch, face, values)

    def _settle_kind(self, face: Face, values: Values) -> None:
        if "kind" not in values and face.pk is None:
            if values.get("slots", 1) > 1:
                values["kind"] = Face.Kind.DIGITAL
                self.assumed["Took {} with several slots to be digital."] += 1
            else:
                self.assumed["Took {} of no stated kind to be static. For screens, set kind to digital."] += 1
        kind = values.get("kind", face.kind)
        if kind == Face.Kind.DIGITAL and not face.is_digital:
            if "slots" not in values:
                self.assumed[f"Gave {{}} the usual loop of {DEFAULT_LOOP_SLOTS} slots."] += 1
            if "spot_seconds" not in values:
                self.assumed[f"Gave {{}} spots of {face.spot_seconds} seconds."] += 1
        values.setdefault("slots", slots_for(face, kind))

    def _settle_zone(self, face: Face, values: Values) -> None:
        """Give a new or moved face its zone, and notice a whole file whose coordinates are swapped."""
        if "latitude" not in values:
            if face.pk is None and "timezone" not in values:
                values["timezone"] = zone = self.unmapped_zone or Installation.current().timezone
                whose = "like the file's other faces" if self.unmapped_zone else "the installation's zone"
                self.assumed[f"Put {{}} without coordinates in {zone}, {whose}."] += 1
            return
        north, east = values["latitude"], values["longitude"]
        if (north, east) == (face.latitude, face.longitude):
            return
        self.moved.add(face.pk)
        if doubt := self.swaps.check(north, east, values.get("timezone")):
            self.batch.note(doubt)
        # A zone that someone chose stays when the face moves.
        if face.pk is None or face.timezone == zone_at(face.latitude, face.longitude):
            values.setdefault("timezone", zone_at(north, east))

    def _settle_size(self, face: Face, values: Values) -> None:
        if values.get("size", face.size) == face.size or not (size := read_size(values["size"])):
            return
        height_first = size.marked_height_first
        if height_first is None and (size.feet or "header" in self.height_first):
            height_first = self.height_first.get("header", size.height_first)
        if height_first is None and size.is_in_doubt:
            height_first = self.height_first.get("others")
            if height_first is None:
                cause = f"Is {quoted(values['size'])} width by height, or height by width?"
                choices = {"width_first": "", "height_first": "as is usual in the US"}
                height_first = self.batch.answer("size", cause, choices) == "height_first"
        if height_first or height_first != size.height_first or size.marked_height_first is not None:
            written = size.written(height_first=bool(height_first))
            values["size"] = written if height_first is not None and len(written) <= 50 else values["size"]
        if height_first:
            self.assumed["Read the size of {} height first, and stored it width first."] += 1
        stored, new = read_size(face.size), read_size(values["size"])
        if stored and new and stored.width_and_height == new.width_and_height:
            del values["size"]


def _settle_rate_period(batch: "Batch", assumed: Counter[str], face: Face, values: Values) -> None:
    if "rate" not in values:
        if "rate" in batch.frame and face.rate is not None:
            values.pop("rate_period", None)  # an empty “Monthly rate” leaves a weekly rate weekly
        return
    if "rate_period" in values:
        return
    header, usual = batch.columns["rate"].header, Installation.current().rate_period
    names_another = TIME_WORDS.search(words(header))
    if face.rate is not None and not names_another:
        assumed["Kept the rate period of {}, since the file gives none."] += 1
    elif usual and not names_another:
        values["rate_period"] = usual
        assumed[f"Took the rate period of {{}} from the settings: {usual}."] += 1
    elif "rate_period" in batch.columns:
        cause = (
            f"Some rates, such as that of {values.get('code', face.code)}, have no period. What are they for?"
        )
        values["rate_period"] = batch.answer("rate_period", cause, _periods()) or face.rate_period
    else:
        cause = f"What period are the rates in column “{header}” for? Settings can hold your usual one."
        batch.ask(Question(cause, "set", "rate_period", _periods()))


def _periods() -> dict[str, str]:
    return {period.value: str(period.label) for period in RatePeriod}


def _shared_zone(batch: "Batch") -> str:
    """The zone of the file's faces, if those that have one agree."""
    rows = batch.frame.reindex(columns=["timezone", "latitude", "longitude"])
    stated, placed = rows["timezone"].notna(), rows["latitude"].notna()
    if (stated | placed).all():
        return ""
    points = rows.loc[placed & ~stated, ["latitude", "longitude"]].itertuples(index=False)
    zones = {*rows["timezone"].dropna(), *(zone_at(*point) for point in points)}
    return zones.pop() if len(zones) == 1 else ""


def _order_of_sizes(batch: "Batch") -> dict[str, bool]:
    """Whether the height comes first: as the `header` says, and as the `others` of its sizes all show."""
    if "size" not in batch.frame:
        return {}
    if (said := height_first_in(batch.columns["size"].header)) is not None:
        return {"header": said}
    sizes = filter(None, map(read_size, batch.frame["size"].dropna().unique()))
    shown = {size.height_first for size in sizes if size.marked_height_first is None} - {None}
    return {"others": bool(shown.pop())} if len(shown) == 1 else {}
