"""What those who travelled say of a trip, and its rating."""
