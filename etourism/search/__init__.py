"""What is on offer now, held in memory, and finding trips in it by words and filters."""
