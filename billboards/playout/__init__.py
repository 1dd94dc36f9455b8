"""What each screen plays now, spot by spot."""
