from waypost.core.discovery import subject_urls

urlpatterns = subject_urls("billboards")
