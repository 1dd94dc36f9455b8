"""The tutorial's files, commands and amounts, all read from its page."""

import csv
import re
import shlex
from collections import Counter
from decimal import Decimal
from io import StringIO
from pathlib import Path

from django.core.management import call_command

from tests.factories import PASSWORD
from tests.processes import ROOT
from waypost.console import first_run

PAGE = (ROOT / "docs/tutorial.md").read_text()


def table(header):
    rows = re.search(rf"^\| {re.escape(header)} .*\n.*\n((?:\|.*\n)+)", PAGE, re.MULTILINE)[1]
    return [[cell.strip(" `") for cell in row.split("|")[1:-1]] for row in rows.splitlines()]


def amount(text):
    return Decimal(text.replace(",", "") or 0)


def set_up(client):
    """In place of `waypost serve`: the link that it prints, and the two forms behind it."""
    address = client.post(first_run.path(), {"email": "owner@example.com", "password": PASSWORD}).url
    form = client.get(address).context["form"]
    entered = dict(table("Setting"))
    values = {field.name: entered.pop(field.label, field.value()) for field in form}
    assert entered == {}
    assert client.post(address, {name: value for name, value in values.items() if value}).url == "/admin/"


def test_the_tutorial_works_as_written(db, client, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, content in re.findall(r"`(\w+\.csv)`:\n\n```csv\n(.*?)```", PAGE, re.DOTALL):
        Path(name).write_text(content)
    serve, *commands = re.findall(r"^waypost (.*)\n```(?:\n\n(?:.*\n\n)?```text\n(.*))?", PAGE, re.MULTILINE)
    assert serve == ("serve", "")
    assert sum(bool(stated) for _, stated in commands) == PAGE.count("```text")
    set_up(client)

    printed = {}
    for command, stated in commands:
        call_command(*shlex.split(command), stdout=(output := StringIO()))
        printed[command] = output.getvalue()
        assert stated in printed[command]

    invoices = list(csv.DictReader(printed["export_data invoices"].splitlines()))
    for header in ("Invoice | Payer | Net | Tax | Total", "Invoice | Paid | Balance | State"):
        columns = ["number", *header.lower().split(" | ")[1:]]
        stated = [[cell.replace(",", "") for cell in row] for row in table(header)]
        assert [[invoice[column] for column in columns] for invoice in invoices] == stated

    balances = Counter()
    for leg in csv.DictReader(Path("journal.csv").read_text("utf-8-sig").splitlines()):
        balances[leg["account"]] += amount(leg["debit"]) - amount(leg["credit"])
    assert {account: balance for account, balance in balances.items() if balance} == {
        account: amount(debit) - amount(credit) for account, debit, credit, _ in table("Account")
    }
