"""What may play on each screen, and when: bans, caps, triggers, separation and pins."""
