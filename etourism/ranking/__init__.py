"""Which trips a visitor is shown, and the learner's state in each process."""
