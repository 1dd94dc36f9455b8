from django.urls import path

from ooh_market.advertisers import views

urlpatterns = [
    path("sign-up/", views.sign_up, name="sign_up"),
    path("join/<slug:token>/", views.invitation, name="invitation"),
    path("clients/", views.clients, name="clients"),
    path("clients/<int:pk>/", views.act_for, name="act_for"),
    path("account/", views.account, name="account"),
    path("account/address/", views.change_address, name="change_address"),
    path("account/invitations/", views.invite, name="invite"),
    path("account/invitations/<int:pk>/withdraw/", views.withdraw_invitation, name="withdraw_invitation"),
    path("account/users/<int:pk>/remove/", views.remove_user, name="remove_user"),
]
