"""A module for each part of the demo's data; `build.py` says what one holds."""
