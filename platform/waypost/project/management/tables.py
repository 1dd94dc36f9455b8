"""Backtests as text."""

from typing import Any

import pandas as pd
from django.core.management.base import OutputWrapper

from waypost.jobs.learners import Learner


def print_backtest(output: OutputWrapper, learner: Learner, backtest: dict[str, Any]) -> None:
    if backtest["figures"]:
        table = pd.DataFrame(backtest["figures"]).T
        table = table.sort_values(learner.metric, ascending=not learner.higher_is_better)
        table.insert(0, learner.metric, table.pop(learner.metric))
        output.write(table.to_string(float_format="{:,.3f}".format, na_rep="") + "\n\n")
    output.write(backtest["method"])
