"""The faces that the operator owns."""
