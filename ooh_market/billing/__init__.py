"""Delivery reports, make-goods and invoices."""
