"""Adding, importing and changing faces, without breaking what is sold on them."""
