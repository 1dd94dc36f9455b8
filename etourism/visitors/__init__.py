"""Visitors, the lists that they were served, their clicks and their failed searches."""
