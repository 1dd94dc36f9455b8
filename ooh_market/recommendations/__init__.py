"""Faces for an advertiser, advertisers for a face, and plans made to a budget."""
