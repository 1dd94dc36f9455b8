"""What each screen plays, and when."""
