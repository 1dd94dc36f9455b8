"""One record at three stages: a plan, a hold and a contract."""
