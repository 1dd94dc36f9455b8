"""The artwork that plays or is posted."""
