"""Which face an advertiser books next: the Deep Interest Network, and what it is compared with."""
