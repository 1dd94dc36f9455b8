from django.urls import path

from ooh_market.portal import browse_views, change_views, contract_views, plan_views, proposal_views

urlpatterns = [
    path("", browse_views.home, name="home"),
    path("faces/", browse_views.browse, name="browse"),
    path("faces/<int:face_id>/", browse_views.face, name="face"),
    path("faces/<int:face_id>/picture", browse_views.face_picture, name="face_picture"),
    path("faces/<int:face_id>/add/", plan_views.add_to_plan, name="add_to_plan"),
    path("faces/<int:face_id>/book/", plan_views.book_face, name="book_face"),
    path("networks/", browse_views.networks, name="networks"),
    path("networks/add/", plan_views.add_network, name="add_network"),
    path("plan/", plan_views.plan, name="plan"),
    path("plan/lines/<int:line_id>/remove/", plan_views.remove_line, name="remove_line"),
    path("plan/lines/<int:line_id>/swap/", plan_views.swap_line, name="swap_line"),
    path("contracts/", contract_views.contracts, name="contracts"),
    path("contracts/<int:contract_id>/", contract_views.contract, name="contract"),
    path("contracts/<int:contract_id>/hold/", contract_views.hold, name="hold"),
    path("contracts/<int:contract_id>/request/", contract_views.request_booking, name="request_booking"),
    path("contracts/<int:contract_id>/renew-hold/", contract_views.renew_hold, name="renew_hold"),
    path("contracts/<int:contract_id>/release/", contract_views.release, name="release"),
    path("contracts/<int:contract_id>/add-more/", contract_views.add_more, name="add_more"),
    path("contracts/<int:contract_id>/rename/", contract_views.rename, name="rename"),
    path("contracts/<int:contract_id>/discard/", contract_views.discard, name="discard"),
    path("contracts/<int:contract_id>/renew/", change_views.renew, name="renew"),
    path("contracts/<int:contract_id>/change/", change_views.ask_for_change, name="ask_for_change"),
    path("contracts/<int:contract_id>/share/", proposal_views.share, name="share"),
    path("contracts/<int:contract_id>.pdf", proposal_views.contract_pdf, name="contract_pdf"),
    path("proposals/<slug:token>/", proposal_views.proposal, name="proposal"),
    path("proposals/<slug:token>.pdf", proposal_views.proposal, {"as_pdf": True}, name="proposal_pdf"),
]
