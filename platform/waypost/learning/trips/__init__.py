"""Ranking trips by Q-learning from clicks. docs/learners/trips.md maps the paper to this package."""
