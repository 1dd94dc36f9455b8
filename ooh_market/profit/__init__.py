"""What each face earns: the ledger by face beside what was booked, and the revenue of priced history."""
