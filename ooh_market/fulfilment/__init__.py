"""Delivery against the promise: reports, pacing and make-goods."""
