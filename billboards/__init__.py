"""Faces and everything that happens on them. It knows nothing of advertisers or prices paid."""

SIDES = ["media"]
