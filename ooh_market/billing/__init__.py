"""Invoices, credit notes, payments and accrued revenue."""
