"""From a win to its play, its billing notice and its bill, on each kind of player."""

from datetime import datetime, timedelta
from itertools import pairwise
from xml.etree import ElementTree

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from billboards.inventory.models import Change, Face
from billboards.occupancy.models import Flight
from billboards.planning.models import DayPlan
from billboards.playout.models import Switch
from billboards.playout.urgent import start_message
from billboards.rules.models import CategoryBan, FrequencyCap
from ooh_market.programmatic import creatives, settling
from ooh_market.programmatic.lots import ROUND
from ooh_market.programmatic.models import Auction, AuctionPolicy, BidCreative, Buyer, BuyerStatement, Win
from ooh_market.programmatic.rounds import hold_round
from tests.billboards.support import decide, plan, sell
from tests.factories import day, make_user
from tests.ooh_market.programmatic.bidders import BEFORE, START, get_approved, make_buyer, play, screen, wins
from tests.ooh_market.sites.leasing import make_lease
from tests.support import run_job

SECOND, AFTER = timedelta(seconds=1), START + ROUND + timedelta(minutes=8)


@pytest.fixture
def face(bidder):
    face = screen()
    sell(face, 2, category="Cars")
    make_buyer(bidder)
    get_approved("Food")
    return face


def browser(client, face, clock):
    today = next(
        each
        for each in client.get(f"{face.player}playlist.json").json()["days"]
        if each["end"] > START.timestamp()
    )
    first = int(START.timestamp() - today["start"]) // 10
    shown = [
        (today["items"][today["order"][spot]], today["start"] + 10 * spot)
        for spot in range(first, first + 90)
    ]
    plays = [
        {"creative": item["creative"], "flight": item["flight"], "start": start + 0.04, "seconds": 9.96}
        for item, start in shown
        if "creative" in item
    ]
    clock(AFTER)
    for _ in range(2):
        assert not client.post(f"{face.player}plays", {"plays": plays}, "application/json").json()[
            "set_aside"
        ]


def smil(client, face, clock):
    records = []
    for window in ElementTree.fromstring(client.get(f"{face.player}playlist.smil").content).iterfind(
        ".//seq[@end]"
    ):
        moment, end = (datetime.fromisoformat(f"{window.get(name)[10:-1]}Z") for name in ("begin", "end"))
        keys = [each.get("value") for each in window.iter("param")]
        for turn in range((end - moment) // (10 * SECOND) if START <= moment < START + ROUND else 0):
            if (start := moment + turn * 10 * SECOND + SECOND) < START + ROUND:
                records.append(
                    f"<contentPlayed><contentId>{keys[turn % len(keys)]}</contentId>"
                    f"<startTime>{start:%FT%T}</startTime>"
                    f"<endTime>{start + 10 * SECOND:%FT%T}</endTime></contentPlayed>"
                )
    clock(AFTER)
    assert not client.put(f"{face.player}logs/playlog-1.xml", f"<report>{''.join(records)}</report>").json()[
        "set_aside"
    ]


def vast(client, face, clock, fails=False):
    """A slow one, which drifts from the schedule."""
    shown = []
    for turn in range(90):
        clock(START + turn * 11.5 * SECOND)
        document = ElementTree.fromstring(client.get(f"{face.player}vast.xml").content)
        if (ad := document.find(".//Creative")) is None:
            shown.append("")
            continue
        shown.append(ad.get("id"))
        assert client.get(document.findtext(".//Impression")).status_code == 200
        if fails and "won" in shown[-1]:
            settling.settle()
            client.get(document.findtext(".//Error"))
    clock(AFTER)
    return shown


@pytest.mark.parametrize("player", [browser, smil, vast])
def test_each_reported_play_is_billed_and_its_bidder_told_exactly_once(bidder, face, client, clock, player):
    hold_round(START)
    run_job("settle_wins")
    player(client, face, clock)
    assert bidder.heard("/bill") == []
    for job in ("settle_wins", "settle_late_wins", "settle_wins"):
        run_job(job)
    request, heard = bidder.requests[-1], bidder.heard("/bill")
    assert sorted(each["imp"] for each in heard) == sorted(imp["id"] for imp in request["imp"])
    assert {(each["auction"], each["price"], each["times"]) for each in heard} == {
        (request["id"], "9.43", "14.2")
    }
    assert sorted(int(each["at"]) for each in heard) == [
        round(win.played_at.timestamp() * 1000) for win in wins()
    ]
    statement = BuyerStatement.objects.get()
    assert (statement.plays, str(statement.amount)) == (15, "2.01")


def overtake(how, face):
    if how == "sold":
        sell(face, 4, start=day(0))
    elif how == "urgent":
        start_message("Flood", [face], timedelta(hours=1))
    elif how == "banned":
        CategoryBan.objects.create(category="Food")
    elif how == "rejected":
        creatives.reject(BidCreative.objects.get())
    elif how == "other spots":
        face.spot_seconds = 5
        face.save()
    elif how == "blocked":
        AuctionPolicy(blocked_domains=[BidCreative.objects.get().domain]).save()
    elif how == "lease in the admin":
        lease, staff = make_lease([face], day(-5)), Client()
        staff.force_login(make_user(role="owner"))
        form = {name: getattr(lease, name) for name in ("code", "start", "annual_rent", "yearly_rise")}
        form |= {"share": 0, "rule": lease.rule, "landlord": lease.landlord_id, "faces": [face.pk]}
        saved = staff.post(
            f"/admin/ooh_market/lease/{lease.pk}/change/", form | {"banned_categories": "Food"}
        )
        assert saved.status_code == 302, saved.context["errors"]
    elif how == "lease during the round":
        make_lease([face], day(-5), banned_categories=["Food"])
        run_job("withdraw_banned_wins")


@pytest.mark.parametrize(
    "how",
    [
        "sold",
        "urgent",
        "banned",
        "rejected",
        "other spots",
        "blocked",
        "lease in the admin",
        "lease during the round",
    ],
)
def test_a_win_that_is_overtaken_leaves_the_air_and_bills_nothing(bidder, face, client, clock, how):
    hold_round(START)
    assert sum(bool(spot.won) for spot in decide(face, START, START + ROUND)) == 15
    clock(BEFORE + SECOND)
    overtake(how, face)
    assert not any(spot.won for spot in decide(face, START, START + ROUND))
    if how != "other spots":
        (vast if how == "urgent" else browser)(client, face, clock)
    clock(AFTER)
    run_job("settle_wins")
    assert (bidder.heard("/bill"), BuyerStatement.objects.count()) == ([], 0)


def test_a_block_stops_wins_that_are_overdue_and_what_an_offline_player_shows_is_billed(face, client, clock):
    hold_round(START)
    clock(START + 200 * SECOND)
    overtake("blocked", face)
    for turn in range(6):
        clock(START + (210 + 10 * turn) * SECOND)
        assert "-won-" not in client.get(f"{face.player}vast.xml").text
    clock(AFTER)
    play(*wins())
    assert settling.settle() == 15


def test_catch_up_takes_spots_that_were_won(face):
    hold_round(START)
    plan(face)
    flight = Flight.objects.get()
    stored = DayPlan.objects.get(face=face, day=START.date())
    stored.content["catch_up"] = {str(flight.pk): 10_000}
    stored.save()
    Face.objects.filter(pk=face.pk).touch(Change.PLAYOUT)
    assert {spot.flight_id for spot in decide(face, START, START + ROUND)} == {flight.pk}


def test_a_cap_that_is_added_later_holds(face):
    hold_round(START)
    FrequencyCap.objects.create(plays_an_hour=4)
    assert sum(bool(spot.won) for spot in decide(face, START, START + ROUND)) == 4


def test_a_vast_play_that_ends_in_an_error_bills_nothing(bidder, face, client, clock):
    hold_round(START)
    assert sum("won" in key for key in vast(client, face, clock, fails=True)) == 15
    assert settling.settle() == 0


def test_a_vast_player_keeps_a_won_spot_from_its_competitor_and_the_sold_share_whole(bidder, client, clock):
    face = screen()
    sell(face, 1, category="Food")
    make_buyer(bidder)
    get_approved("Food")
    AuctionPolicy(spots_an_hour=360).save()
    hold_round(START)
    kinds = [key and key.split("-")[2] for key in vast(client, face, clock)]
    assert not any({one, other} == {"won", "flight"} for one, other in pairwise(kinds))
    assert (kinds.count("flight"), kinds.count("won") > 30) == (pytest.approx(15, abs=1), True)


def test_switching_takes_no_won_spot_nor_puts_a_competitor_beside_one(bidder):
    face = screen()
    flight = sell(face, 1, flexible=True, category="Food")
    make_buyer(bidder)
    get_approved("Food")
    AuctionPolicy(spots_an_hour=100).save()
    hold_round(START)
    Switch.objects.create(face=face, start=START, end=START + ROUND, flight=flight)
    spots = decide(face, START, START + ROUND)
    assert sum(bool(spot.won) for spot in spots) == len(wins()) > 0
    assert sum(spot.flight_id == flight.pk for spot in spots) > 15
    assert not any(
        (one.won and other.flight_id) or (one.flight_id and other.won) for one, other in pairwise(spots)
    )


def test_only_the_wins_that_played_are_billed_however_late_the_log(bidder, face, clock):
    hold_round(START)
    clock(START + timedelta(days=30))
    play(*wins()[3:5])
    run_job("settle_late_wins")
    assert [bool(win.played_at) for win in wins()] == [False] * 3 + [True] * 2 + [False] * 10
    clock(START + timedelta(days=36))
    run_job("settle_wins")
    run_job("settle_late_wins")
    assert (len(bidder.heard("/bill")), wins(), Auction.objects.count()) == (2, [], 0)
    assert BuyerStatement.objects.get().plays == 2


@pytest.mark.parametrize("answer", [(500, b""), (302, b"", ("Location", "/elsewhere")), lambda handler: None])
def test_a_billing_notice_that_may_have_arrived_is_never_sent_again(bidder, face, clock, answer):
    hold_round(START)
    clock(AFTER)
    play(*wins())
    bidder.pages["/bill"] = answer
    for _ in range(2):
        run_job("settle_wins")
    assert (len(bidder.heard("/bill")), {win.notice for win in wins()}) == (15, {"unconfirmed"})


@pytest.mark.parametrize("status", [429, 503])
def test_a_billing_notice_that_was_turned_away_is_sent_until_it_is_taken(bidder, face, clock, status):
    hold_round(START)
    clock(AFTER)
    play(wins()[0])
    for answer, notice in [(status, "due"), (204, "sent"), (204, "sent")]:
        bidder.pages["/bill"] = answer, b""
        run_job("settle_wins")
        assert wins()[0].notice == notice
    assert (len(bidder.heard("/bill")), wins()[0].billing_address) == (2, "")


def test_a_late_plays_notice_is_tried_for_two_days_like_any_other(bidder, face, clock):
    hold_round(START)
    clock(AFTER + timedelta(days=34))
    play(wins()[0])
    bidder.pages["/bill"] = 503, b""
    for hours, notice in [(0, "due"), (47, "due"), (49, "undelivered")]:
        clock(AFTER + timedelta(days=34, hours=hours))
        run_job("settle_late_wins")
        run_job("settle_wins")
        assert wins()[0].notice == notice
    assert len(bidder.heard("/bill")) == 3


def test_a_billing_notice_that_could_not_leave_is_tried_again_and_follows_no_redirect(
    bidder, new_bidder, face, clock
):
    hold_round(START)
    clock(AFTER)
    play(wins()[0])
    elsewhere = new_bidder()
    bidder.pages["/bill"] = 302, b"", ("Location", elsewhere.address)
    Buyer.objects.update(endpoint=elsewhere.address)
    run_job("settle_wins")
    assert (bidder.heard("/bill"), wins()[0].notice) == ([], Win.Notice.DUE)
    Buyer.objects.update(allowed_hosts=[bidder.host])
    run_job("settle_wins")
    assert (len(bidder.heard("/bill")), elsewhere.gets, wins()[0].notice) == (1, [], Win.Notice.UNCONFIRMED)


def test_wins_add_no_query_to_a_poll(face, client):
    def queries():
        etag = client.get(f"{face.player}playlist.json")["ETag"]
        with CaptureQueriesContext(connection) as made:
            assert (
                client.get(f"{face.player}playlist.json", headers={"If-None-Match": etag}).status_code == 304
            )
        return len(made), etag

    before, old = queries()
    hold_round(START)
    after, new = queries()
    assert (after, new != old) == (before, True)
