"""Translating the operator's text: what is missing or out of date, in the admin, by file and by API."""
