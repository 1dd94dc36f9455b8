"""The right to stand where the faces do, and what it costs: landlords, leases, permits and other costs."""
