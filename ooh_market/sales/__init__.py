"""Selling, as staff do it: proposals, and the pages of advertisers and contracts."""
