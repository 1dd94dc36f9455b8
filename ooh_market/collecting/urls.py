from django.urls import path

from ooh_market.collecting import views

urlpatterns = [
    path("pay/<slug:token>/", views.pay_invoice, name="pay_invoice"),
    path("statement.pdf", views.statement, name="statement"),
    path("statements/<str:token>.pdf", views.shared_statement, name="shared_statement"),
]
