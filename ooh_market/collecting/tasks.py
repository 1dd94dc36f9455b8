from datetime import timedelta

from ooh_market.collecting import chasing, statements
from ooh_market.collecting.models import ReminderSettings
from waypost.jobs.queue import job
from waypost.jobs.runs import Run


@job("Remind late payers", every=timedelta(days=1), only_if=lambda: ReminderSettings.current().is_on)
def remind_late_payers(run: Run) -> dict[str, int]:
    return {"reminded": chasing.send_reminders()}


@job("Send statements to all who owe")
def send_statements(run: Run) -> dict[str, int]:
    sent, unreachable = statements.send_statements()
    return {"sent": sent, "without an address": unreachable}
