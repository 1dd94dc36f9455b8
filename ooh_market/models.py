from waypost.core.discovery import import_subjects

import_subjects("ooh_market", "models")
