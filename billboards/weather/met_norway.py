"""The client for Locationforecast 2.0. Its terms are at https://api.met.no/doc/TermsOfService."""

import json
import re
import time
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from http import HTTPStatus
from typing import Any, NamedTuple

import numpy as np
import requests
import urllib3
from django.conf import settings
from django.utils import timezone
from django.utils.http import parse_http_date_safe

from billboards.audience.temperatures import COLDEST, HOTTEST
from waypost.learning.audience.weather import weather_kind

PATH = "/weatherapi/locationforecast/2.0/compact"
HOUR = 3600
MOST_SECONDS, MOST_BYTES, MOST_REDIRECTS, MOST_HOURS = 10, 2**20, 3, 24 * 16
STRONG_BREEZE = 10.8
"""In metres a second: force 6. The service has no symbol for wind."""
# Symbols run their words together, as in "lightrainshowersandthunder_day". Two have a stray "s".
WORDS = re.compile("clear|sky|fair|partly|cloudy|fog|light|heavy|rain|sleet|snow|showers|and|thunder")


class Hour(NamedTuple):
    weather: str
    temperature: float | None


@dataclass(frozen=True)
class Answer:
    hours: dict[datetime, Hour]
    """Empty if nothing has changed."""
    last_modified: str
    expires: datetime | None
    is_deprecated: bool


class Failure(Exception):
    """Its message is for staff."""


class Throttled(Failure):
    def __init__(self, until: datetime | None) -> None:
        super().__init__("MET Norway asked for fewer requests (429).")
        self.until = until


class Forbidden(Failure):
    def __init__(self) -> None:
        super().__init__("MET Norway refused the request (403). Check the contact address, or write to them.")


def fetch(latitude: float, longitude: float, identity: str, last_modified: str) -> Answer:
    headers = {"User-Agent": identity, "Accept-Encoding": "gzip, deflate"}
    if last_modified:
        headers["If-Modified-Since"] = last_modified
    place = {"lat": f"{latitude:.4f}", "lon": f"{longitude:.4f}"}  # more decimals are refused
    try:
        with requests.Session() as session:
            session.max_redirects = MOST_REDIRECTS
            with session.get(
                settings.WEATHER_ADDRESS + PATH,
                params=place,
                headers=headers,
                timeout=MOST_SECONDS,
                stream=True,
            ) as response:
                return _answer(response, last_modified)
    except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
        raise Failure("MET Norway could not be reached, or did not finish its answer.") from error


def _answer(response: requests.Response, last_modified: str) -> Answer:
    status, headers = response.status_code, response.headers
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        raise Throttled(_moment(headers.get("Retry-After", "")))
    if status == HTTPStatus.FORBIDDEN:
        raise Forbidden
    if status == HTTPStatus.NOT_MODIFIED and last_modified:
        return Answer({}, last_modified, _moment(headers.get("Expires", "")), is_deprecated=False)
    if status not in (HTTPStatus.OK, HTTPStatus.NON_AUTHORITATIVE_INFORMATION):
        raise Failure(f"MET Norway answered with error {status}.")
    try:
        hours = hours_of(json.loads(_body(response))["properties"])
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise Failure("MET Norway's answer was not a forecast that Waypost can read.") from error
    modified = headers.get("Last-Modified", "")
    return Answer(
        hours,
        modified if parse_http_date_safe(modified) else "",
        _moment(headers.get("Expires", "")),
        is_deprecated=status == HTTPStatus.NON_AUTHORITATIVE_INFORMATION,
    )


def _body(response: requests.Response) -> bytes:
    """Read as it arrives, because a timeout alone would let a trickle go on for ever."""
    body, deadline = b"", time.monotonic() + MOST_SECONDS
    while part := response.raw.read1(2**16, decode_content=True):
        body += part
        if len(body) > MOST_BYTES or time.monotonic() > deadline:
            raise Failure("MET Norway's answer was too long or too slow.")
    return body


def _moment(header: str) -> datetime | None:
    """From a date, or from a number of seconds."""
    if re.fullmatch("[0-9]{1,9}", header):
        return timezone.now() + timedelta(seconds=int(header))
    seconds = parse_http_date_safe(header)
    return datetime.fromtimestamp(seconds, UTC) if seconds else None


def hours_of(forecast: dict[str, Any]) -> dict[datetime, Hour]:
    """Steps are an hour apart, and later six. A symbol holds for its period; readings are joined up."""
    units = forecast["meta"]["units"]
    if units["air_temperature"] != "celsius":
        raise ValueError(units)
    steps = {
        int(datetime.fromisoformat(step["time"]).timestamp()) // HOUR: step["data"]
        for step in forecast["timeseries"]
    }
    hours = range(min(steps), min(max(steps) + 1, min(steps) + MOST_HOURS))
    symbols: dict[int, str] = {}
    for length in (6, 1):  # the shorter period has the last word
        for start, data in sorted(steps.items()):
            if symbol := data.get(f"next_{length}_hours", {}).get("summary", {}).get("symbol_code"):
                symbols |= dict.fromkeys(range(start, start + length), symbol)
    degrees, winds = (_joined_up(steps, name, hours) for name in ("air_temperature", "wind_speed"))
    if not symbols or not all(COLDEST <= each <= HOTTEST for each in degrees):
        raise ValueError(degrees)
    return {
        datetime.fromtimestamp(hour * HOUR, UTC): Hour(_words(symbols.get(hour, ""), wind), round(warmth, 1))
        for hour, warmth, wind in zip(hours, degrees, winds, strict=True)
    }


def _joined_up(steps: dict[int, Any], name: str, hours: range) -> list[float]:
    readings = {start: data["instant"]["details"].get(name) for start, data in sorted(steps.items())}
    known = {start: float(reading) for start, reading in readings.items() if reading is not None}
    return np.interp(hours, list(known), list(known.values())).tolist() if known else [np.nan] * len(hours)


def _words(symbol: str, wind: float) -> str:
    words = " ".join(WORDS.findall(symbol.partition("_")[0]))[:40]
    is_dry = weather_kind(words) in ("clear", "partly cloudy", "cloudy")
    return f"{words} and windy" if is_dry and wind >= STRONG_BREEZE else words
