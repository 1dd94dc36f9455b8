from django.urls import path

from ooh_market.billing import views

urlpatterns = [
    path("contracts/<int:pk>/delivery/", views.delivery, name="delivery"),
    path("postings/<int:pk>/photo", views.posting_photo, name="posting_photo"),
    path("invoices/", views.invoices, name="invoices"),
    path("invoices/<int:pk>.pdf", views.invoice, name="invoice"),
]
