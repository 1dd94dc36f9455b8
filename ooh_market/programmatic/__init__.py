"""Auctions spare spots to bidders by OpenRTB 2.6, and bills those that played."""
