"""Work in the field: orders, the crews that carry them out from their phones, and outages."""
