"""Selling impressions: offers, their prices, changes to a campaign, and its report."""
