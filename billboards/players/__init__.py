"""The devices behind the screens: what they are told, and what they report."""
