"""The operator's console: the admin site, its home and the pages that span apps."""
