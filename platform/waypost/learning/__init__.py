"""The four learners. Arrays in, arrays out; no Django."""
