"""Invoices for other programs: files for Xero and QuickBooks, and e-invoices."""
