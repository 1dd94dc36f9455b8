"""Visitors, the lists that they were served, and their clicks."""
