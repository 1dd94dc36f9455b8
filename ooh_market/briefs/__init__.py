"""Answering a client's brief: the faces that suit it, avails, and priced plans."""
