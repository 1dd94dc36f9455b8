"""The waiting list for faces that are taken."""
