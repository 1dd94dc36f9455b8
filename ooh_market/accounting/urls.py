from django.urls import path

from ooh_market.accounting import views

urlpatterns = [path("invoices/shared/<slug:token>.xml", views.shared_e_invoice, name="shared_e_invoice")]
