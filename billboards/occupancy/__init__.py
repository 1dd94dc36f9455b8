"""Who has which face on which day."""
