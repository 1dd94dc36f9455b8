from tests.project.access_table import (
    ADVERTISERS,
    EVERYONE,
    FINANCE,
    ITS_ADVERTISER,
    OWNER,
    ROLES,
    SALES,
    TRAFFIC,
)

ADDRESSES = [
    (
        EVERYONE,
        EVERYONE,
        """advertise/ advertise/sign-up/ advertise/join/<slug:token>/
        advertise/faces/<int:face_id>/picture advertise/photos/<int:photo_id>
        advertise/proposals/<slug:token>/
        advertise/proposals/<slug:token>.pdf advertise/invoices/shared/<slug:token>.pdf""",
    ),
    (
        ADVERTISERS,
        ADVERTISERS,
        """advertise/account/ advertise/account/address/ advertise/account/invitations/ advertise/faces/
        advertise/faces/<int:face_id>/ advertise/faces/<int:face_id>/add/
        advertise/faces/<int:face_id>/book/ advertise/networks/ advertise/networks/add/ advertise/plan/
        advertise/contracts/ advertise/invoices/ advertise/recommended/ advertise/plan-for-me/
        advertise/plan-for-me/use/ advertise/clients/ advertise/faces/<int:face_id>/wait/
        advertise/faces/<int:face_id>/stop-waiting/""",
    ),
    (
        ITS_ADVERTISER,
        ITS_ADVERTISER,
        """advertise/account/invitations/<int:pk>/withdraw/ advertise/account/users/<int:pk>/remove/
        advertise/contracts/<int:pk>/artwork/ advertise/contracts/<int:pk>/artwork/<int:earlier>/
        advertise/artwork/<int:pk>/file advertise/artwork/<int:pk>/withdraw/
        advertise/artwork/<int:pk>/targeting/ advertise/contracts/<int:pk>/delivery/
        advertise/postings/<int:pk>/photo advertise/invoices/<int:pk>.pdf
        advertise/plan/lines/<int:line_id>/remove/ advertise/plan/lines/<int:line_id>/swap/
        advertise/contracts/<int:contract_id>/ advertise/contracts/<int:contract_id>.pdf
        advertise/contracts/<int:contract_id>/hold/ advertise/contracts/<int:contract_id>/request/
        advertise/contracts/<int:contract_id>/renew-hold/
        advertise/contracts/<int:contract_id>/release/ advertise/contracts/<int:contract_id>/add-more/
        advertise/contracts/<int:contract_id>/rename/ advertise/contracts/<int:contract_id>/discard/
        advertise/contracts/<int:contract_id>/renew/ advertise/contracts/<int:contract_id>/change/
        advertise/contracts/<int:contract_id>/share/ advertise/signed-orders/<int:order_id>
        advertise/amendments/<int:amendment_id>.pdf""",
    ),
    (set(), set(), "advertise/clients/<int:pk>/"),  # only that client's agency
    (ROLES, OWNER, "admin/pick/advertisers/"),
    (
        ROLES,
        SALES,
        """admin/advertisers/<int:pk>/ admin/deals/<int:pk>/ admin/deals/<int:pk>.pdf
        admin/deals/<int:pk>/billing/
        admin/proposals/calls/ admin/rates/advice/ admin/rates/advice/backtest/
        admin/sales/recommendations/
        admin/proposals/ admin/proposals/reps/ admin/proposals/signed/<int:pk>/
        admin/deals/amendments/<int:pk>.pdf admin/briefs/<int:pk>/ admin/briefs/<int:pk>/avails/""",
    ),
    (TRAFFIC, TRAFFIC, "admin/artwork/<int:pk>/review/"),
    (
        ROLES,
        TRAFFIC,
        """admin/artwork/ admin/artwork/contract/<int:pk>/ admin/pacing/ admin/delivery/<int:pk>/
        admin/reservations/<int:pk>/holder/""",
    ),
    (FINANCE, FINANCE, "admin/invoices/write/"),
    (ROLES, FINANCE, "admin/billing/ admin/invoices/<int:pk>.pdf"),
]

RECORDS = [
    (
        ROLES,
        SALES,
        """ooh_market.advertiser ooh_market.contract ooh_market.contractline ooh_market.season
        ooh_market.discount ooh_market.contact ooh_market.rep ooh_market.terms
        ooh_market.brief ooh_market.availslayout ooh_market.wait""",
    ),
    (ROLES, FINANCE, "ooh_market.invoice ooh_market.makegood ooh_market.payment ooh_market.invoicesettings"),
    (ROLES, FINANCE, "ooh_market.billingterms"),
]

API = {
    "sales": """advertisers contacts reps plans holds contracts changes recommendations
        briefs proposals signed-orders amendments waiting-list""",
    "artwork": "creatives print-files",
    "billing": "invoices",
}
