"""Each screen's coming week: how often each flight plays in each hour."""
