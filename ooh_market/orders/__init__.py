"""Proposals that staff have sent: the client's answer, the signed order, and following up."""
