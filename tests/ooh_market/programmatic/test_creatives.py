"""A bid's creative is a stranger's file at a stranger's address."""

import pytest
from django.core.exceptions import ValidationError

from billboards.creatives.models import Creative
from ooh_market.programmatic import creatives
from ooh_market.programmatic.hosts import Hosts, read_address, read_hosts
from ooh_market.programmatic.lots import ROUND
from ooh_market.programmatic.models import BidCreative, Buyer
from ooh_market.programmatic.rounds import hold_round
from tests.billboards.support import decide
from tests.ooh_market.programmatic.bidders import START, fetch, get_approved, make_buyer, png, screen, wins
from waypost.errors import Refusal


def vast(*files):
    listed = "".join(
        f'<MediaFile type="{kind}" width="{width}" height="{height}"><![CDATA[ {address} ]]></MediaFile>'
        for kind, width, height, address in files
    )
    return f'<?xml version="1.0"?><VAST version="3.0"><Ad><InLine>{listed}</InLine></Ad></VAST>'


def test_every_form_of_markup_leads_to_its_file(bidder, new_bidder):
    screen()
    store, here = new_bidder(), bidder.address
    make_buyer(bidder, allowed_hosts=[store.host])
    file = f"{store.address}/ad.png"
    inline = vast(
        ("application/javascript", 320, 180, f"{here}/no"),
        ("image/png", 320, 320, f"{here}/no"),
        ("image/png", 160, 90, f"{here}/no"),
        ("image/png", 640, 360, file),
    )
    bidder.pages |= {"/inline": inline.encode(), "/moved": (302, b"", ("Location", file))}
    forms = [
        {"adm": file},
        {"adm": f'<img src="{here}/no" width="1" height="1"><IMG SRC="{file}?a=1&amp;b=2">'},
        {"adm": None, "banner": {"img": file}},
        {"adm": inline},
        {"adm": f"<VAST><Ad><Wrapper><VASTAdTagURI>{here}/inline</VASTAdTagURI></Wrapper></Ad></VAST>"},
        {"adm": None, "nurl": f"{here}/inline?price=${{AUCTION_PRICE}}"},
        {"adm": f"{here}/moved"},
    ]
    for number, form in enumerate(forms):
        bidder.fields = form | {"crid": number}
        hold_round(START + number * ROUND)
    fetch()
    assert [each.file.read() for each in Creative.objects.filter(status="pending")] == [png()] * len(forms)
    assert (bidder.heard("/no"), wins()) == ([], [])
    assert {"price": "AUDIT"} in bidder.heard("/inline")


def test_what_cannot_be_fetched_or_used_says_why_and_no_other_host_is_called(bidder, new_bidder, monkeypatch):
    monkeypatch.setattr(creatives, "MOST_SECONDS", 1)
    monkeypatch.setattr(creatives, "MOST_BYTES", 100_000)
    screen()
    elsewhere = new_bidder()
    by_name = f"localhost:{elsewhere.server_port}"
    make_buyer(bidder, allowed_hosts=[by_name])
    cases = [
        ((302, b"", ("Location", f"{elsewhere.address}/ad.png")), f"redirects to {elsewhere.host}"),
        ((302, b"", ("Location", f"//{bidder.host}@{elsewhere.host}/ad.png")), "redirects to somewhere"),
        ((302, b"", ("Location", f"http://{by_name}/ad.png")), "private address"),
        ((302, b"", ("Location", "/3")), "redirects more than"),
        (f"{bidder.address}/4".encode(), "more markup"),
        (
            vast(("image/png", 320, 180, f"{elsewhere.address}/ad.png")).encode(),
            f"{elsewhere.host} is not allowed",
        ),
        (b'<!DOCTYPE VAST [<!ENTITY a "b">]><VAST>&a;</VAST>', "not plain XML"),
        (bidder.trickle, "within 1 s"),
        (
            lambda handler: handler.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n" + bytes(200_000)),
            "larger than 0.1 MB",
        ),
        ((404, b""), "status 404"),
        (b"MZ not a picture", "not a JPEG"),
        (png((320, 320)), "wrong shape"),
    ]
    for number, (page, _) in enumerate(cases):
        bidder.pages[f"/{number}"], bidder.fields = page, {"adm": f"{bidder.address}/{number}"}
        hold_round(START + number * ROUND)
    fetch()
    for wanted, (_, problem) in zip(BidCreative.objects.order_by("pk"), cases, strict=True):
        assert problem in wanted.problem
    assert (elsewhere.gets, Creative.objects.count()) == ([], 0)

    Buyer.objects.update(allowed_hosts=[elsewhere.host])
    creatives.fetch_again(BidCreative.objects.earliest("pk"))
    fetch()
    assert BidCreative.objects.earliest("pk").standing == "Awaiting approval"


def test_only_the_approved_copy_plays_and_only_where_it_won(bidder, client):
    face = screen()
    make_buyer(bidder)
    get_approved("Food")
    bidder.pages["/ad.png"] = png((640, 360))
    hold_round(START)
    fetch()
    [wanted] = BidCreative.objects.all()
    address = f"media/{wanted.creative_id}.png"
    assert (client.get(face.player + address).getvalue(), len(bidder.heard("/ad.png"))) == (png(), 1)
    assert client.get(screen().player + address).status_code == 404
    with pytest.raises(Refusal, match="category"):
        creatives.approve(wanted, " ")
    assert any(spot.won for spot in decide(face, START, START + ROUND))


def test_a_buyer_cannot_flood_the_queue(bidder, monkeypatch):
    monkeypatch.setattr(creatives, "MOST_WAITING", 3)
    screen()
    make_buyer(bidder)
    bidder.fields = {"crid": None}
    for number in range(5):
        bidder.fields["adm"] = f"{bidder.address}/ad.png?{number}"
        [auction] = hold_round(START + number * ROUND)
    assert BidCreative.objects.count() == 3
    assert "await approval already" in str(auction.losses)


def test_allowed_hosts_match_whole_names_and_ports():
    typed = read_hosts("https://CDN.example.com/ads/, *.media.example\nother.example:8443")
    assert typed == ["cdn.example.com", "*.media.example", "other.example:8443"]
    hosts = Hosts.of("https://bid.example.com/rtb", typed)

    def allows(text):
        return bool((address := read_address(text)) and hosts.allow(address))

    assert all(
        map(
            allows,
            [
                "http://bid.example.com",
                "https://CDN.example.com:443/a",
                "https://a.b.media.example/",
                "https://other.example:8443",
            ],
        )
    )
    for text in (
        "https://cdn.example.com.other.example/",
        "https://cdn.example.com@other.example/",
        "https://cdn.example.com:8443/",
        "https://notmedia.example/",
        "https://[2001:db8::1%25.media.example]/",
        "https://a.media.example:81/",
        "https://other.example/",
        "ftp://cdn.example.com/",
        "https://cdn.example.com:99999/",
        "//cdn.example.com",
    ):
        assert not allows(text), text
    for text in ("*", "*.com", "a*.example.com", "*.0.0.1"):
        with pytest.raises(ValidationError):
            read_hosts(text)
