"""People who sign in, and what each staff role may do."""
