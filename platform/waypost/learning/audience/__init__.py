"""Forecasting how many people pass each face, hour by hour."""
