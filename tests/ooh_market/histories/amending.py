"""Orders that are signed, and faces that are added, swapped and dropped by amendment."""

from io import BytesIO

from hypothesis import strategies as st
from hypothesis.stateful import precondition, rule

from ooh_market.contracts import face_changes
from ooh_market.orders import signing
from tests.ooh_market.histories.model import DAY
from tests.ooh_market.histories.selling import FACES, TERMS
from tests.ooh_market.histories.world import ANY, World, pick

MOST_LINES = 3


class Amending(World):
    @precondition(lambda self: self.acceptable())
    @rule(which=ANY)
    def attach_a_signed_order(self, which):
        sale = pick(self.acceptable(), which)
        signing.attach(sale.stored, BytesIO(b"%PDF-1.7"), "The buyer", by=self.staff, waive_rules=True)
        sale.status = "booked"

    def amendable(self):
        return [sale for sale in self.stoppable() if len(sale.lines) < MOST_LINES and not sale.notes]

    def amend(self, sale, change, *arguments):
        contract = sale.stored
        before, outcome = contract.amendments.count(), change(contract, *arguments, by=self.staff)
        assert contract.amendments.last().number == before + 1
        return outcome

    def stop(self, sale, line, last):
        if line.model.start > last:
            sale.lines.remove(line)
        else:
            line.model.move_end(last)

    @precondition(amendable)
    @rule(which=ANY, card=FACES, term=TERMS)
    def add_a_face(self, which, card, term):
        sale, start = pick(self.amendable(), which), self.today + term[0] * DAY
        end = term[1] and start + (term[1] - 1) * DAY
        [stored] = self.amend(sale, face_changes.add, [self.new_face(*card)], start, end)
        sale.lines.append(line := self.as_held(stored, start, end, range(7)))
        line.model.discount(int(stored.contract.discount_percent))

    @precondition(amendable)
    @rule(which=ANY, card=FACES, wait=st.integers(0, 3))
    def swap_a_face(self, which, card, wait):
        sale = pick(self.amendable(), which)
        old = pick(self.running(sale), which)
        was, start = old.model, max(self.today + wait * DAY, old.model.start)
        if old.stored.windows or was.is_by_period or start > was.end:
            return
        stored = self.amend(sale, face_changes.swap, old.stored, self.new_face(*card), start)
        sale.lines.append(new := self.as_held(stored, start, was.end, range(7)))
        new.model.agree(was.agreed(was.end) - was.agreed(start - DAY))
        new.model.production = was.production * (start == was.start)
        new.notes["given_up"], old.notes["given_up"] = old.notes.get("given_up"), True
        self.stop(sale, old, start - DAY)

    def droppable(self):
        return [sale for sale in self.stoppable() if len(sale.lines) > 1 and not sale.notes]

    @precondition(droppable)
    @rule(which=ANY)
    def drop_a_face(self, which):
        sale = pick(self.droppable(), which)
        line = pick(self.running(sale), which)
        self.amend(sale, face_changes.drop, line.stored)
        line.notes["given_up"] = True
        self.stop(sale, line, self.today - DAY)
