"""Who is asking, what they let the site learn, and forgetting it again."""
