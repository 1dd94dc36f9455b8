from tests.project.access_table import FINANCE, ROLES, SALES, TRAFFIC

ADDRESSES = [(ROLES, FINANCE, "admin/programmatic/statements/<int:pk>.pdf")]
RECORDS = [
    (ROLES, SALES, "ooh_market.buyer ooh_market.deal ooh_market.bidfloor ooh_market.auctionpolicy"),
    (ROLES, SALES, "ooh_market.auction ooh_market.win"),
    (ROLES, TRAFFIC, "ooh_market.bidcreative"),
    (ROLES, FINANCE, "ooh_market.buyerstatement"),
]
API = {
    "sales": "buyers deals bid-floors auctions wins",
    "artwork": "bid-creatives",
    "billing": "buyer-statements auction-sales",
}
