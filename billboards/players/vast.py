"""A lease as VAST 2.0 or 3.0."""

from xml.etree.ElementTree import Element, SubElement, tostring

from billboards.players.callers import Caller
from billboards.players.content import path_of
from billboards.players.leases import Leased

VERSIONS = {"2": "2.0", "2.0": "2.0", "3": "3.0", "3.0": "3.0"}


def write_vast(caller: Caller, leased: Leased, address: str, version: str) -> bytes:
    """`address` is the player's own, in full. With no lease the document is empty."""
    vast = Element("VAST", version=version)
    if leased:
        showing, lease = leased
        creative, reports = showing.creative, f"{address}leases/{lease.signed(caller)}"
        inline = SubElement(SubElement(vast, "Ad", id=f"{lease.key}-{lease.number}-{lease.due}"), "InLine")
        SubElement(inline, "AdSystem", version="1").text = "Waypost"
        title = creative.name if creative else "Urgent message"
        SubElement(inline, "AdTitle").text = "".join(filter(str.isprintable, title))
        SubElement(inline, "Error").text = f"{reports}/error?code=[ERRORCODE]"
        SubElement(inline, "Impression").text = f"{reports}/impression"
        linear = SubElement(SubElement(SubElement(inline, "Creatives"), "Creative", id=lease.key), "Linear")
        SubElement(linear, "Duration").text = f"00:{lease.seconds // 60:02}:{lease.seconds % 60:02}"
        width, height = (creative.width, creative.height) if creative else caller.size
        SubElement(
            SubElement(linear, "MediaFiles"),
            "MediaFile",
            delivery="progressive",
            type=creative.content_type if creative else "image/png",
            width=str(width or caller.size[0]),
            height=str(height or caller.size[1]),
        ).text = address + path_of(showing)
    return tostring(vast, "utf-8", xml_declaration=True)
