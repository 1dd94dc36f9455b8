"""Selling the faces: advertisers, prices, contracts, invoices and the portal."""

SIDES = ["media"]
