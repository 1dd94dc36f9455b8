"""JSON, JSON Lines, GeoJSON and KML: records, each of which becomes a row."""

import io
import json
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from statistics import fmean
from typing import Any
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from waypost.errors import Refusal
from waypost.files import limits
from waypost.files.reading.grids import Grid

TOO_DEEP = f"It is nested more than {limits.DOCUMENT_DEPTH} levels deep."
CENTRED = "Lines and outlines were placed at the middle of their points."


def read_json(content: bytes) -> Grid:
    text, decoder, documents, position = content.decode().rstrip(), json.JSONDecoder(), [], 0
    try:
        while position < len(text):
            while text[position].isspace():
                position += 1
            document, position = decoder.raw_decode(text, position)
            documents.append(document)
    except RecursionError:
        raise Refusal(TOO_DEEP) from None
    except ValueError as error:
        raise Refusal(f"It is not valid JSON: {error}.") from None
    return read_records(documents if len(documents) > 1 else _record_list(documents[0]))


def read_records(records: Sequence[Any]) -> Grid:
    """Objects or GeoJSON features. Nested keys are joined, as in `address.city`."""
    grid, rows = Grid(first_row=0), []
    if records and all(isinstance(record, list) for record in records):
        return Grid(
            [[_text(grid, value) for value in row] for row in records], exact_numbers=grid.exact_numbers
        )
    for number, record in enumerate(records, 1):
        if not isinstance(record, Mapping):
            raise Refusal(f"Record {number} is not an object with named fields.")
        try:
            fields = _feature(record, grid) if {"geometry", "properties"} <= record.keys() else record
        except (TypeError, ValueError, LookupError, AttributeError):
            raise Refusal(f"Feature {number} has a geometry or properties that are not GeoJSON.") from None
        rows.append(dict(_flattened(fields, "", grid, depth=1)))
    headers = list(dict.fromkeys(chain.from_iterable(rows)))
    grid.rows = chain([headers], ([row.get(header, "") for header in headers] for row in rows))
    return grid


def read_kml(content: bytes) -> Grid:
    features, depth = [], 0
    try:
        for event, element in iterparse(io.BytesIO(content.lstrip()), ("start", "end")):
            depth += 1 if event == "start" else -1
            if depth > limits.DOCUMENT_DEPTH:
                raise Refusal(TOO_DEEP)
            if event == "end" and element.tag.rpartition("}")[2] == "Placemark":
                features.append(_placemark(element))
                element.clear()
    except DefusedXmlException:
        raise Refusal("It declares XML entities, which are never expanded. Save it without them.") from None
    except (ParseError, ValueError, LookupError) as error:
        raise Refusal(f"It is not valid KML: {error}.") from None
    if not features:
        raise Refusal("It is XML or a web page with no KML placemarks. Save the table as CSV or XLSX.")
    return read_records(features)


def _record_list(document: Any, depth: int = 1) -> list[Any]:
    """The document, or the one list of objects that it wraps, as in `{"data": [...]}`."""
    if isinstance(document, list):
        return document
    if document.get("type") == "FeatureCollection" and isinstance(document.get("features"), list):
        return document["features"]
    lists = {
        key: value
        for key, value in document.items()
        if isinstance(value, list) and value and isinstance(value[0], dict)
    }
    if len(lists) > 1:
        raise Refusal(f"It holds several lists ({', '.join(lists)}). Save the one to import by itself.")
    if not lists and len(document) == 1 and depth < limits.DOCUMENT_DEPTH:
        (inner,) = document.values()
        if isinstance(inner, dict):
            return _record_list(inner, depth + 1)
    return next(iter(lists.values()), [document])


def _feature(feature: Mapping[str, Any], grid: Grid) -> dict[str, Any]:
    fields = dict(feature.get("properties") or {})
    if feature.get("id") is not None:
        fields["feature id" if "id" in fields else "id"] = feature["id"]
    geometry = feature.get("geometry") or {}
    shapes = [each.get("coordinates") or [] for each in geometry.get("geometries", [geometry])]
    if points := list(dict.fromkeys(_points(shapes, depth=1))):
        if len(points) > 1 and CENTRED not in grid.notes:
            grid.notes.append(CENTRED)
        fields = {key: value for key, value in fields.items() if key.lower() not in ("latitude", "longitude")}
        fields["longitude"], fields["latitude"] = map(fmean, zip(*points, strict=True))
    return fields


def _points(coordinates: Sequence[Any], depth: int) -> Iterator[tuple[float, float]]:
    if depth > limits.DOCUMENT_DEPTH:
        raise Refusal(TOO_DEEP)
    if coordinates and not isinstance(coordinates[0], list):
        yield float(coordinates[0]), float(coordinates[1])
    else:
        for part in coordinates:
            yield from _points(part, depth + 1)


def _placemark(placemark: Element) -> dict[str, Any]:
    fields = {
        tag: text for tag in ("name", "description", "address") if (text := placemark.findtext(f"{{*}}{tag}"))
    }
    fields |= {each.get("name", ""): each.text or "" for each in placemark.iterfind(".//{*}SimpleData")}
    fields |= {
        each.get("name", ""): each.findtext("{*}value", "") for each in placemark.iterfind(".//{*}Data")
    }
    shapes = placemark.findall(".//{*}Point/{*}coordinates") or placemark.findall(".//{*}coordinates")
    tuples = " ".join(",".join(map(str.strip, (shape.text or "").split(","))) for shape in shapes).split()
    geometry = {"coordinates": [each.split(",") for each in tuples]}
    return {"type": "Feature", "id": placemark.get("id"), "properties": fields, "geometry": geometry}


def _flattened(record: Mapping[str, Any], prefix: str, grid: Grid, depth: int) -> Iterator[tuple[str, str]]:
    if depth > limits.DOCUMENT_DEPTH:
        raise Refusal(TOO_DEEP)
    for key, value in record.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{key}.", grid, depth + 1)
        else:
            yield f"{prefix}{key}", _text(grid, value)


def _text(grid: Grid, value: Any) -> str:
    if isinstance(value, list) and all(isinstance(each, str) for each in value):
        return "\n".join(value)
    return json.dumps(value, ensure_ascii=False, default=str) if isinstance(value, list) else grid.text(value)
