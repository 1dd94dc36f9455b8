from django.urls import path

from ooh_market.fulfilment import views

urlpatterns = [
    path("contracts/<int:pk>/delivery/", views.delivery, name="delivery"),
    path("postings/<int:pk>/photo", views.posting_photo, name="posting_photo"),
]
