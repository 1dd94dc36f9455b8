"""What the forms of a contract's page share: its stages, a preview, and asking an owner."""

from functools import partial
from typing import Any, ClassVar

from django import forms

from ooh_market.contracts import (
    approvals,
)
from ooh_market.contracts.floors import BelowFloor
from ooh_market.contracts.models import Contract
from ooh_market.sales import previews
from waypost.accounts.models import User
from waypost.core.steps import Step


class LineField(forms.ModelChoiceField):
    def __init__(self, **options: Any) -> None:
        super().__init__(None, label="Line", **options)


class ContractStep(Step[Contract]):
    statuses: ClassVar[tuple[str, ...]]
    is_previewed: ClassVar[bool]
    """Whether it moves the total, which is then shown before the step is confirmed."""
    preview: previews.Preview | None = None
    asked = approvals.ASKED
    """What to say when it has to wait for an owner."""

    def __init__(self, record: Contract, data: Any = None) -> None:
        super().__init__(record, data)
        for field in self.fields.values():
            if isinstance(field, LineField):
                field.queryset = record.lines.select_related("face")

    @classmethod
    def suits(cls, record: Contract) -> bool:
        return (Contract.Status.EXPIRED if record.has_expired else record.status) in cls.statuses

    def submit(self, by: User) -> Contract | None:
        if self.is_previewed and "previewed" not in self.data:
            self.preview = previews.preview(self.record, partial(self.take, by))
            return None
        try:
            if self.is_previewed:
                return previews.confirm(self.record, partial(self.take, by), self.data["previewed"])
            return super().submit(by)
        except BelowFloor as stopped:
            approvals.ask(stopped, self.data.get("approval_note", "")[:1000])
            self.done = self.asked
            return self.record


class ByTimeStep(ContractStep):
    @classmethod
    def suits(cls, record: Contract) -> bool:
        return super().suits(record) and not record.is_campaign
