"""Fetches each area's weather forecast from MET Norway, once an owner has turned that on."""
