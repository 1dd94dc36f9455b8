from django.urls import path

from ooh_market.billing import views

urlpatterns = [
    path("invoices/", views.invoices, name="invoices"),
    path("invoices/<int:pk>.pdf", views.invoice, name="invoice"),
    path("invoices/shared/<slug:token>.pdf", views.shared_invoice, name="shared_invoice"),
]
