"""The businesses that buy, and their users."""
