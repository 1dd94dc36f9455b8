from django.urls import path

from ooh_market.recommendations import views

urlpatterns = [
    path("recommended/", views.recommended, name="recommended"),
    path("plan-for-me/", views.plan_for_me, name="plan_for_me"),
    path("plan-for-me/use/", views.adopt_plan, name="adopt_plan"),
]
