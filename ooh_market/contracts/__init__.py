"""Plans, holds and contracts."""
