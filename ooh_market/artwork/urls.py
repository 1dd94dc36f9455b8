from django.urls import path

from ooh_market.artwork import views

urlpatterns = [
    path("contracts/<int:pk>/artwork/", views.artwork, name="artwork"),
    path("contracts/<int:pk>/artwork/<int:earlier>/", views.reuse, name="reuse_artwork"),
    path("contracts/<int:pk>/print-files/", views.print_files, name="print_files"),
    path("artwork/<int:pk>/file", views.file, name="artwork_file"),
    path("artwork/<int:pk>/withdraw/", views.withdraw, name="withdraw_artwork"),
    path("artwork/<int:pk>/targeting/", views.targeting, name="artwork_targeting"),
]
