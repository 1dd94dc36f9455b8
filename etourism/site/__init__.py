"""The pages that travellers browse."""
