"""Asking for bids, and choosing among them."""

import json
from datetime import timedelta
from decimal import Decimal
from itertools import pairwise

import jsonschema
import pytest

from billboards.players.models import Player
from billboards.rules.models import CategoryBan, FrequencyCap, SeparationWaiver
from ooh_market.programmatic import rounds
from ooh_market.programmatic.lots import ROUND
from ooh_market.programmatic.models import Auction, AuctionPolicy, BidFloor, Buyer, Deal
from ooh_market.programmatic.rounds import hold_round, round_due
from tests.billboards.support import decide, sell
from tests.factories import day, make_advertiser
from tests.ooh_market.programmatic.bidders import BEFORE, START, get_approved, make_buyer, screen, wins
from tests.ooh_market.sites.leasing import make_lease
from tests.support import run_job
from waypost.console import home
from waypost.jobs.dispatch import Timetable
from waypost.jobs.models import Job


def test_nothing_is_sent_until_a_buyer_is_turned_on(bidder):
    screen()
    Buyer.objects.create(name="New", payer=make_advertiser(), endpoint=bidder.address, floor=1)
    Timetable().add_due_jobs()
    assert not Job.objects.filter(kind__regex="auction|wins|bid_").exists()
    assert (hold_round(START), bidder.requests) == ([], [])


def test_each_quarter_is_sold_once_some_minutes_ahead(bidder, clock):
    screen()
    make_buyer(bidder)
    for minutes, expected in ((11, None), (10, START), (4, START), (3, None)):
        clock(START - timedelta(minutes=minutes))
        assert round_due() == expected
    clock(BEFORE)
    run_job("hold_auctions")
    assert (round_due(), hold_round(START), len(bidder.requests)) == (None, [], 1)


def test_a_request_describes_the_screen_and_only_its_spare_spots(bidder):
    face = screen(code="K1", venue_type=303, latitude=37.5, longitude=-122.25, timezone="Asia/Kathmandu")
    flight = sell(face, 4)
    Deal.objects.create(buyer=make_buyer(bidder, secret="Bearer abc"), code="D1", cpm=5, is_fixed=True)
    AuctionPolicy(blocked_domains=["bad.example"]).save()
    hold_round(START)
    [request], [headers] = bidder.requests, bidder.headers
    assert (headers["x-openrtb-version"], headers["Authorization"]) == ("2.6", "Bearer abc")
    assert (request["at"], request["cur"], request["badv"]) == (1, ["USD"], ["bad.example"])
    assert not {"site", "app"} & request.keys()
    assert request["dooh"].items() >= {"id": "K1", "venuetype": ["303"], "venuetypetax": 5}.items()
    assert request["device"]["geo"] == {"lat": 37.5, "lon": -122.25, "utcoffset": 345}
    imp = request["imp"][0]
    assert (imp["qty"]["multiplier"], imp["bidfloor"], imp["video"]["rqddurs"]) == (14.2, 2, [10])
    assert imp["pmp"]["deals"] == [{"id": "D1", "bidfloor": 5, "bidfloorcur": "USD", "at": 3}]
    spare = {
        spot.start.timestamp() * 1000
        for spot in decide(face, START, START + ROUND)
        if spot.flight_id != flight.pk
    }
    assert len(request["imp"]) == 15
    assert {imp["dt"] for imp in request["imp"]} < spare


def test_requests_and_the_test_bidders_answers_follow_the_standard(bidder, real_data):
    def validator(name):
        text = (real_data / f"standards/openrtb/bid-{name}.schema.json").read_text()
        # The schemas allow unknown fields, and so would pass a misspelt one.
        strict = json.loads(
            text,
            object_hook=lambda each: (
                each | ({"additionalProperties": False} if each.get("additionalProperties") is True else {})
            ),
        )
        return jsonschema.Draft202012Validator(strict)

    screen(venue_type=301, latitude=1, longitude=2)
    screen(pixel_width=None, pixel_height=None, size="48 x 14 ft")
    Deal.objects.create(buyer=make_buyer(bidder), code="D1", cpm=5)
    AuctionPolicy(blocked_domains=["bad.example"]).save()
    hold_round(START)
    assert sorted("video" in each["imp"][0] for each in bidder.requests) == [False, True]
    for request in bidder.requests:
        validator("request").validate(request)
        validator("response").validate(bidder.answer(request))
    assert not validator("request").is_valid(request | {"dooh": {"venuetax": 1}})


def test_screens_that_could_not_play_a_win_are_not_offered(bidder):
    offered = screen()
    sell(screen(), 6)
    screen(weekly_impressions=None)
    screen(is_for_sale=False)
    screen(opens_at=12, closes_at=20)
    screen(venue_type=301, spot_seconds=4)
    Player.objects.filter(face=screen()).update(last_seen=BEFORE - timedelta(hours=1))
    buyer = make_buyer(bidder)
    buyer.faces.set(type(offered).objects.exclude(pk=screen().pk))
    hold_round(START)
    assert [each["dooh"]["id"] for each in bidder.requests] == [offered.code]


def test_the_highest_bid_wins_at_its_own_price_and_both_bidders_are_told(new_bidder):
    low, high, _ = new_bidder(4), new_bidder(9.43), screen()
    _, winner = make_buyer(low), make_buyer(high)
    get_approved("Food", "Cars")
    assert (wins(), {each["code"] for each in high.heard("/loss")}) == ([], {"201"})
    low.gets.clear()
    hold_round(START)
    assert {(win.auction.buyer, win.cpm, win.price) for win in wins()} == {
        (winner, Decimal("9.43"), Decimal("0.133906"))
    }
    assert high.heard("/win") == [{"price": "9.43"}] * 15
    assert low.heard("/loss") == [{"code": "102", "price": ""}] * 15
    assert high.heard("/bill") == []


def test_floors_and_deals(new_bidder):
    open_bidder, dealer = new_bidder(9), new_bidder(7, dealid="D")
    mall, dear, plain = screen(venue_type=205), screen(venue_type=10601), screen()
    make_buyer(open_bidder)
    deal = Deal.objects.create(
        buyer=make_buyer(dealer, is_deals_only=True), code="D", cpm=6, is_fixed=True, is_preferred=True
    )
    deal.faces.set([mall])
    BidFloor.objects.create(cpm=10, venue_type=1)
    get_approved("Food", "Cars")
    hold_round(START)
    assert {(win.spot.face, win.cpm, win.deal) for win in wins()} == {(mall, 6, "D"), (plain, 9, "")}
    assert {
        each["imp"][0]["bidfloor"] for each in open_bidder.requests if each["dooh"]["id"] == dear.code
    } == {10}
    assert {(each["dooh"]["id"], each["imp"][0]["pmp"]["private_auction"]) for each in dealer.requests} == {
        (mall.code, 1)
    }
    Deal.objects.update(end=day(-1))
    hold_round(START + ROUND)
    assert len(dealer.requests) == 2


def test_a_wrong_bid_loses_and_says_why(bidder, new_bidder):
    screen()
    make_buyer(bidder)
    AuctionPolicy(blocked_domains=["bad.example"]).save()
    get_approved("Food")
    elsewhere = new_bidder()
    cases = [
        ({"price": 1.99}, "below the floor"),
        *(
            ({"price": price}, "price is not a number")
            for price in (-1, "9", None, True, float("nan"), 1e300)
        ),
        ({"price": 9_430_000}, "highest CPM"),
        ({"impid": "1"}, "not offered"),
        ({"dealid": "made up"}, "no deal"),
        ({"adomain": ["https://www.shop.BAD.example/x"]}, "blocked"),
        ({"exp": 30}, "expire"),
        ({"adm": "<script>show()</script>"}, "no picture"),
        ({"adm": None, "nurl": None}, "no markup"),
        ({"adm": "<VAST><"}, "not plain XML"),
        ({"burl": "not an address"}, "not a web address"),
        *(({name: f"{elsewhere.address}/x"}, elsewhere.host) for name in ("adm", "burl", "nurl")),
        ({"price": 1, "lurl": elsewhere.address}, "below the floor"),
    ]
    for number, (bidder.fields, cause) in enumerate(cases):
        [auction] = hold_round(START + number * ROUND)
        assert [(cause in each, count) for each, count in auction.losses.items()] == [(True, 15)], (
            bidder.fields
        )
    assert (wins(), elsewhere.gets) == ([], [])


def test_slow_wrong_and_silent_bidders_cost_a_sound_one_nothing(new_bidder):
    screen()
    sound, elsewhere, gone = new_bidder(), new_bidder(), new_bidder()
    winner = make_buyer(sound)
    get_approved("Food")
    AuctionPolicy(wait_ms=1500).save()
    answers = [
        (lambda request: sound.silence, "within 1.5 s"),
        (lambda request: sound.trickle, "within 1.5 s"),
        (lambda request: lambda handler: None, "closed the connection"),
        (lambda request: lambda handler: handler.wfile.write(b"hello\r\n\r\n"), "not HTTP"),
        (lambda request: (500, b""), "status 500"),
        (lambda request: (307, b"", ("Location", elsewhere.address)), "status 307"),
        (lambda request: b" " * 1_000_001, "larger than 1 MB"),
        (lambda request: b'{"id": ', "not JSON"),
        (lambda request: b"[" * 100_000, "not JSON"),
        (lambda request: [1], "not a bid response"),
        (lambda request: {"id": request["id"], "seatbid": [{"bid": 3}]}, "not a list"),
        (lambda request: sound.answer(request) | {"id": "1"}, "another request"),
        (lambda request: sound.answer(request) | {"cur": "EUR"}, "not in USD"),
        (lambda request: (204, b""), ""),
        (lambda request: {"id": request["id"], "nbr": 2}, ""),
    ]
    expected = {winner.pk: "", make_buyer(gone).pk: "could not be reached"}
    for answer, trouble in answers:
        (bidder := new_bidder()).answer = answer
        expected[make_buyer(bidder).pk] = trouble
    gone.stop()
    hold_round(START)
    for buyer in Buyer.objects.all():
        assert expected[buyer.pk] in buyer.trouble
        assert bool(expected[buyer.pk]) == bool(buyer.trouble)
    assert ([win.auction.buyer for win in wins()], elsewhere.requests) == ([winner] * 15, [])


def test_a_broken_buyer_is_asked_less_and_less_and_is_on_today_until_it_recovers(bidder, clock, owner):
    screen()
    make_buyer(bidder)
    bidder.answer, asked = lambda request: (503, b""), []
    for number in range(16):
        clock(BEFORE + number * ROUND)
        if number == 8:
            assert [each.chore.title for each in home.waiting_for(owner)] == ["Buyers in trouble"]
            bidder.answer = lambda request: (204, b"")
        asked += [number] * len(hold_round(START + number * ROUND))
    assert (asked, list(home.waiting_for(owner))) == ([0, 1, 3, 7, 15], [])


def test_a_buyer_that_answers_nothing_is_not_asked_about_every_screen(bidder, monkeypatch):
    monkeypatch.setattr(rounds, "SCREENS_AT_ONCE", 20)
    for _ in range(25):
        screen()
    make_buyer(bidder)
    bidder.answer = lambda request: (503, b"")
    hold_round(START)
    assert len(bidder.requests) == 20


@pytest.mark.parametrize("ban", ["rule", "lease"])
def test_a_banned_category_gives_way_to_the_next_bid(new_bidder, ban):
    face, free = screen(), screen()
    beer, food = make_buyer(new_bidder(9)), make_buyer(new_bidder(4))
    get_approved("Alcohol", "Food")
    if ban == "rule":
        CategoryBan.objects.create(face=face, category="alcohol", from_hour=10, until_hour=11)
    else:
        make_lease([face], day(-5), banned_categories=["ALCOHOL"])
    hold_round(START)
    assert {(win.spot.face, win.auction.buyer) for win in wins()} == {(face, food), (free, beer)}


def test_a_request_names_the_bans_of_its_screen_and_hour_that_have_a_code(bidder):
    ruled, leased, _ = screen(code="RULED"), screen(code="LEASED"), screen(code="FREE")
    make_buyer(bidder)
    CategoryBan.objects.create(face=ruled, category="Alcohol", from_hour=10, until_hour=11)
    CategoryBan.objects.create(category="Politics", from_hour=11, until_hour=10)
    make_lease([leased], day(-5), banned_categories=["Food & Drink", "Gambling"])
    make_lease([ruled], day(5), banned_categories=["Tobacco"])
    hold_round(START)
    assert {each["dooh"]["id"]: (each.get("bcat"), each.get("cattax")) for each in bidder.requests} == {
        "RULED": (["IAB8-5", "IAB8-18"], 1),
        "LEASED": (["IAB8"], 1),
        "FREE": (None, None),
    }


def test_a_cap_counts_an_advertisers_wins_across_rounds(bidder, clock):
    screen()
    make_buyer(bidder)
    get_approved("Food")
    FrequencyCap.objects.create(plays_an_hour=20)
    for number, expected in enumerate([15, 5, 0, 0, 15]):
        clock(BEFORE + number * ROUND)
        assert hold_round(START + number * ROUND)[0].wins == expected


@pytest.mark.parametrize("is_waived", [False, True])
def test_competitors_never_play_back_to_back(new_bidder, is_waived):
    face, first, second = screen(), new_bidder(9), new_bidder(4)
    sell(face, 1, category="Food")
    make_buyer(first), make_buyer(second)
    get_approved("food", "Food")
    usual = first.answer
    first.answer = lambda request: usual(request | {"imp": request["imp"][::2]})
    AuctionPolicy(spots_an_hour=360).save()
    if is_waived:
        SeparationWaiver.objects.create(category="Food")
    hold_round(START)
    owners = [spot.flight_id or (spot.won and spot.won.owner) for spot in decide(face, START, START + ROUND)]
    assert any(one and other and one != other for one, other in pairwise(owners)) == is_waived
    assert sum(isinstance(each, str) for each in owners) == len(wins()) > 15


def test_a_payer_at_its_credit_limit_or_declined_is_not_asked(new_bidder):
    screen()
    bidders = new_bidder(), new_bidder()
    make_buyer(bidders[0], payer=make_advertiser(credit_limit=0))
    make_buyer(bidders[1], payer=make_advertiser(status="declined"))
    hold_round(START)
    assert ([each.requests for each in bidders], Auction.objects.count()) == ([[], []], 0)
    assert all("Its payer" in each.trouble for each in Buyer.objects.all())
