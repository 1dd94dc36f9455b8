"""Every amount, by double entry. Write with `posting`, read with `balances`, and accrue with `accruing`."""
