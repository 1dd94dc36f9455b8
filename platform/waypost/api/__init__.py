"""The REST API: thin resources over the functions that the pages call."""
