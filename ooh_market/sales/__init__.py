"""Selling, as staff do it: the pages and steps of advertisers and contracts."""
