from waypost.core.discovery import subject_urls

app_name = "trips"
urlpatterns = subject_urls("etourism")
