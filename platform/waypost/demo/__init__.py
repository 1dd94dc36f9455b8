"""A made-up media owner in San Francisco, generated from a seed."""
