"""Settings, addresses, commands, the demo, and whatever joins the apps."""
