"""What leases cost: `reckoning` works it out, `accruals` enters it, and `statements` pays it."""
