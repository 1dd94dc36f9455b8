"""What a face costs, and the rules for selling it."""
