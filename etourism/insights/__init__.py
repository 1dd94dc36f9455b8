"""What the operator learns from the site."""
