"""Impressions that are promised over many screens: how many can be, and the one plan that delivers all."""
