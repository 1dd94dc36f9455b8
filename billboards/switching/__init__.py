"""Roadside screens that switch ads for the traffic that is coming."""
