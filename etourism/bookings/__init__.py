"""Seats on a trip, from the hold or request to the ticket, and the money paid for them."""
