from waypost.core.discovery import import_subjects

import_subjects("etourism", "models")
