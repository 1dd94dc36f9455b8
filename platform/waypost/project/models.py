from waypost.core.discovery import import_subjects

import_subjects("waypost.project", "models")
