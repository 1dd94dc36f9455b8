"""Where vehicles drive: recorded traces, live positions, and the interests that stops suggest."""
