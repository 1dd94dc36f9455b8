"""Players while another connection holds their rows, or the database has no room."""

import threading
from collections import Counter, deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import timedelta
from xml.etree import ElementTree

import pytest
from django.db import OperationalError, connection, transaction
from django.http import HttpResponse
from django.test import Client

from billboards.delivery.models import Play
from billboards.inventory.models import Face
from billboards.players import beacons, writing
from billboards.players.middleware import leave_threads_for_screens
from billboards.players.models import Player
from tests.billboards.players.support import address_for, sell_with_picture
from tests.billboards.players.test_vast import flight_of
from tests.billboards.support import at, sell, set_clock
from tests.factories import make_screen
from tests.processes import eventually

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.race]


@contextmanager
def another_writer():
    """It lets go only after the block, so whatever waited for it would fail."""
    has_begun, may_end = threading.Event(), threading.Event()

    def write():
        with transaction.atomic():
            Face.objects.update(name="Renamed")
            Player.objects.update(silence_reported_at=None)
            has_begun.set()
            was_let_go = may_end.wait(15)
        connection.close()
        return was_let_go

    with ThreadPoolExecutor(1) as pool:
        writer = pool.submit(write)
        has_begun.wait()
        try:
            yield
        finally:
            may_end.set()
        assert writer.result()


def ask(address):
    return ElementTree.fromstring(Client().get(address + "vast.xml").content)


def test_screens_play_on_and_lose_no_impression_while_a_writer_holds_the_database(client, monkeypatch):
    face = make_screen(slots=3)
    flights, address = [sell_with_picture(face) for _ in range(3)], address_for(face)
    with another_writer():
        for path in ("", "playlist.json", "playlist.smil", f"media/{flights[0].creatives.get().pk}.png"):
            assert client.get(address + path).status_code == 200
        for spot in range(6):
            set_clock(monkeypatch, at(1, 9) + timedelta(seconds=12 * spot))
            assert client.get(ask(address).findtext(".//Impression")).status_code == 200
        assert not Play.objects.exists()
    eventually(lambda: not writing._postponed)
    assert Counter(Play.objects.values_list("flight", flat=True)) == {flight.pk: 2 for flight in flights}
    client.get(address + "playlist.json")
    assert Player.objects.get().last_seen


def test_reports_that_wait_outlive_their_process_and_count_once(client, monkeypatch, settings, tmp_path):
    settings.DATA_FOLDER = tmp_path
    face = make_screen(slots=1)
    sell_with_picture(face)
    address, times = address_for(face), [at(1, 9) + timedelta(seconds=11 * spot) for spot in range(3)]
    with another_writer(), monkeypatch.context() as stopped:
        stopped.setattr(writing, "_postponed", deque(["never written"]))
        for moment in times:
            set_clock(monkeypatch, moment)
            client.get((ad := ask(address)).findtext(".//Impression"))
        client.get(ad.findtext(".//Error"))
    notes = {file: file.read_text() for file in tmp_path.glob("waiting-reports/*")}
    assert len(notes) == 4
    assert address.split("/")[2] not in str(notes)
    set_clock(monkeypatch, at(1, 12))
    for _ in range(2):  # as two web processes would
        for file, note in notes.items():
            file.write_text(note)
        beacons.resume()
        eventually(lambda: not writing._postponed)
        assert sorted(Play.objects.values_list("start", flat=True)) == times[:2]
        assert not list(tmp_path.glob("waiting-reports/*"))


def test_a_process_that_cannot_tell_the_others_serves_nothing_that_has_a_competitor(settings, monkeypatch):
    settings.WEB_PROCESSES = 4
    face = make_screen(slots=4)
    rivals, other, address = [sell(face, category="Cars") for _ in range(2)], sell(face), address_for(face)
    set_clock(monkeypatch, at(1, 9))
    with another_writer():
        assert {flight_of(ask(address)) for _ in range(8)} == {other.pk, None}
    assert {flight_of(ask(address)) for _ in range(8)} >= {each.pk for each in rivals}


def test_with_a_full_disk_reads_are_answered_and_logs_are_asked_for_again(client):
    face = make_screen(slots=1)
    flight, address = sell(face), address_for(face)

    def full(execute, sql, *arguments):
        if sql.lstrip().startswith(("INSERT", "UPDATE")):
            raise OperationalError("database or disk is full")
        return execute(sql, *arguments)

    with connection.execute_wrapper(full):
        assert {client.get(address + path).status_code for path in ("playlist.json", "playlist.smil")} == {
            200
        }
        assert flight_of(ask(address)) == flight.pk
        answer = client.post(address + "plays", {"plays": ["nonsense"]}, "application/json")
    assert (answer.status_code, answer["Retry-After"]) == (503, "60")


def test_requests_that_come_at_once_each_get_their_own_turn(monkeypatch):
    face = make_screen()
    flights, address = [sell(face) for _ in range(6)], address_for(face)
    set_clock(monkeypatch, at(1, 9))

    def fetch(_):
        try:
            return flight_of(ask(address))
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as pool:
        assert Counter(pool.map(fetch, range(24))) == {flight.pk: 4 for flight in flights}


def test_pages_that_wait_leave_threads_for_screens(rf, settings):
    settings.WEB_THREADS_FOR_PAGES, address, meanwhile = 1, address_for(make_screen()), []

    def view(request):
        if request.path == "/waiting/":
            paths = "/", address + "playlist.json", address + "vast.xml"
            meanwhile.extend(serve(rf.get(path)).status_code for path in paths)
        return HttpResponse()

    serve = leave_threads_for_screens(view)
    serve(rf.get("/waiting/"))
    assert meanwhile == [503, 200, 200]
    assert serve(rf.get("/")).status_code == 200
