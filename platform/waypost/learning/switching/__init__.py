"""Which ad each roadside screen shows next: predicting traffic, the game of profit, and its players."""
