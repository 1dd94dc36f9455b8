from django.urls import path

from ooh_market.campaigns import views

urlpatterns = [
    path("impressions/", views.buy, name="buy_impressions"),
    path("impressions/take/", views.take, name="take_offer"),
    path("contracts/<int:pk>/campaign/", views.report, name="campaign"),
]
