from ooh_market.artwork.deadlines import lines_missing_artwork
from ooh_market.artwork.models import Artwork
from waypost.core.tiles import Chore, at

TILES = [
    Chore(
        "Artwork to approve",
        300,
        icon="image",
        records=lambda _: (
            Artwork.objects.awaiting_approval()
            .select_related("creative", "contract__advertiser")
            .order_by("pk")
        ),
        item=lambda artwork: (
            f"{artwork.contract.advertiser}: {artwork}",
            at("contract_artwork", artwork.contract_id),
        ),
        page=at("artwork_queue"),
    ),
    Chore(
        "Missing artwork",
        310,
        icon="image-off",
        records=lambda _: lines_missing_artwork(),
        item=lambda line: (
            f"{line.contract.advertiser} on {line.face.code}",
            at("contract_artwork", line.contract_id),
        ),
        page=at("artwork_queue", show="missing"),
    ),
]
