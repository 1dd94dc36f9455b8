from waypost.core.discovery import subject_urls

app_name = "portal"
urlpatterns = subject_urls("ooh_market")
