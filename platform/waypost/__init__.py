"""What Waypost's three apps stand on, and the project that joins them."""
