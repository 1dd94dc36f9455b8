"""What an outage owes the advertisers on its face."""
