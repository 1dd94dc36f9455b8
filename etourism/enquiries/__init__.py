"""Requests to join a trip, and the operator's answers."""
