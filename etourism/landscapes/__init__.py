"""Illustrations for trips that have no photo."""
