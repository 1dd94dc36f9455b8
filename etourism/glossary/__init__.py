"""The operator's own text in other languages, and looking it up."""
