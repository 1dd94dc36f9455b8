"""Whom to call: vacancies and renewals, by the margin at stake, with their likeliest buyers."""
