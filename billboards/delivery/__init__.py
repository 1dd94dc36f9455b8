"""What really played or was posted, against what was promised."""
