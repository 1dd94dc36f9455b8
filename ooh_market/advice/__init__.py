"""What to charge: each face's chance of selling, a suggested rate, and the lowest price worth taking."""
