"""What a file of contracts leaves unsaid, and how it meets the work that was done here since."""

import pytest
from django.urls import reverse

from billboards.delivery.postings import crew_work
from billboards.estate.overview import Standing, standings
from billboards.inventory.models import Face
from billboards.occupancy.board import board, mondays_from
from billboards.occupancy.models import Flight
from ooh_market.billing.drafts import draft_invoices
from ooh_market.billing.invoicing import bill_everything
from ooh_market.contracts.changes import cancel, end_early, extend
from ooh_market.contracts.go_live import made_billable, set_go_live
from ooh_market.contracts.models import Contract, ContractLine, ImportedRow
from tests.billboards.delivery.helpers import client_of, make_creative, play
from tests.factories import day, make_face, make_screen
from tests.files.support import asked, counts, exported_text, install, load, said
from tests.ooh_market.imports.test_contracts import contracts
from waypost.core.models import Installation
from waypost.files import parts
from waypost.files.importing import import_files
from waypost.files.options import Options
from waypost.files.report import BadRows, OpenQuestions


@pytest.fixture(autouse=True)
def poster(db):
    make_screen(code="S", opens_at=10, closes_at=11), make_face(code="B")
    return make_face(code="A")


def priced(*rows, extra="", **options):
    return contracts(*rows, extra=f",price{extra}", **{"answers": {}} | options)


def lines(*names):
    return list(ContractLine.objects.values_list(*names or ("start", "end", "price")))


def billable():
    return sum(draft.net for draft in draft_invoices(day(-1)))


@pytest.mark.parametrize(
    ("share", "slots"), [("16.7%", 1), ("17", 1), ("0.1667", 1), ("1 in 6", 1), ("1/3", 2), ("50 %", 3)]
)
def test_two_advertisers_share_a_screen(share, slots):
    priced(*((name, name, "S", 1, 28, "2400", share) for name in "XY"), extra=",Share of voice")
    assert lines("slots") == [(slots,)] * 2


def test_a_share_must_be_whole_slots():
    with pytest.raises(BadRows, match=r"one of the face's 6 slots is 16\.7%"):
        priced(("C", "X", "S", 1, 2, "600", "25%"), extra=",SOV")


def test_one_slot_delivered_in_full_is_billed_in_full():
    install(go_live=day(-30))
    with pytest.raises(OpenQuestions, match="no share or slots for S"):
        priced(("C", "X", "S", -3, -2, "600"))
    priced(("C", "X", "S", -3, -2, "600", "16.7%"), extra=",share")
    line = ContractLine.objects.get()
    creative = make_creative(line.flight)
    play(line, creative, -3), play(line, creative, -2)
    assert billable() == 600


def test_the_share_is_asked_only_for_a_new_line_that_is_current_or_billable():
    assert priced(("OLD", "X", "S", -9, -5, "600")).new == 1
    with pytest.raises(OpenQuestions, match="--answer share=one"):
        priced(("C", "X", "S", 1, 2, "600"))
    priced(("C", "X", "S", 1, 2, "600"), answers={"share": "one"})
    assert priced(("C", "X", "S", 1, 3, "600")).changed == 1
    assert lines("slots") == [(6,), (1,)]


def test_equal_rows_with_a_price_are_asked_about():
    text = "Advertiser,Face,Start,End,Amount\n" + "X,S,2025-03-03,2025-03-03,7500\n" * 2
    text += "Y,S,2025-03-03,2025-03-03,1000"
    with pytest.raises(OpenQuestions, match=r"(?s)worth \$7,500\.00.*\$16,000\.00.*\$8,500\.00"):
        load("contracts", text)
    merged = load("contracts", text, answers={"repeats": "merge"}, dry_run=True)
    assert merged.control_totals().endswith("sum of price 16,000.00 read, 8,500.00 imported.")
    assert [load("contracts", text, answers={"repeats": "add"}).new for _ in range(2)] == [3, 0]
    assert sum(price for (price,) in lines("price")) == 16000


def test_a_rate_is_for_the_period_that_the_file_or_an_answer_gives():
    contracts(("C", "X", "A", 1, 14, "700"), extra=",Weekly rate")
    assert ContractLine.objects.get().basis.total == 1400
    assert counts(load("contracts", exported_text("contracts"))) == (0, 0, 1, 0)
    priced(("C", "X", "A", 1, 14, "700", "term"), extra=",price period")
    assert ContractLine.objects.get().basis.total == 700
    with pytest.raises(OpenQuestions, match="--answer open_prices=month"):
        priced(("D", "X", "B", 1, "TFN", "900"))
    priced(("D", "X", "B", 1, "TFN", "900"), answers={"open_prices": "month"})
    assert ContractLine.objects.get(end=None).price_period == "month"
    with pytest.raises(OpenQuestions, match="--map 'price=Net cost'"):
        contracts(("E", "X", "A", 20, 21, "5"), extra=",Net cost")


def test_a_line_that_has_not_begun_moves():
    priced(("C", "X", "A", 10, 37, "1200"))
    assert counts(priced(("C", "X", "A", 45, 72, "1200"))) == (0, 1, 0, 0)
    assert lines() == [(day(45), day(72), 1200)]


@pytest.mark.parametrize(("answer", "count"), [("moved", 1), ("added", 2)])
@pytest.mark.parametrize(("before", "after"), [(("A", -40, -13), ("A", -12, 15)), (("A", 1, 9), ("B", 1, 9))])
def test_a_line_that_has_begun_or_is_on_another_face_is_asked_about(before, after, answer, count):
    priced(("C", "X", *before, "1200"))
    with pytest.raises(OpenQuestions, match="the file lacks its stored line on A"):
        priced(("C", "X", *after, "1200"))
    priced(("C", "X", *after, "1200"), answers={"new_lines": answer})
    assert len(lines()) == count and lines("face__code", "start")[-1] == (after[0], day(after[1]))


def test_the_files_of_one_import_do_not_correct_each_other(tmp_path):
    for first in (1, 20):
        text = f"reference,advertiser,face,start,end\nC,X,A,{day(first)},{day(first + 5)}"
        (tmp_path / str(first)).write_text(text)
    with (tmp_path / "1").open("rb") as one, (tmp_path / "20").open("rb") as other:
        assert import_files("contracts", [("1.csv", one), ("20.csv", other)], Options()).new == 2


class TestLaterWork:
    ROW = "C", "X", "A", 1, 10, "1000"

    @pytest.fixture
    def contract(self):
        priced(self.ROW)
        return Contract.objects.get()

    def test_an_extension_outlasts_the_same_file_and_stops_a_changed_one(self, contract):
        extend(contract, day(20), by=None)
        assert counts(priced(self.ROW)) == counts(priced(self.ROW, overwrite=True)) == (0, 0, 1, 0)
        assert lines() == [(day(1), day(20), 2000)]
        changed = "C", "X", "A", 1, 12, "1000"
        with pytest.raises(
            OpenQuestions, match=rf"(?s){day(12)} in the file, but {day(20)} here.*--overwrite"
        ):
            priced(changed)
        assert priced(changed, overwrite=True).changed == 1
        assert lines() == [(day(1), day(12), 1000)]

    def test_a_value_that_only_the_file_changed_is_taken(self, contract):
        extend(contract, day(20), by=None)
        priced(("C", "X", "A", 2, 10, "1000"))
        assert lines() == [(day(2), day(20), 2000)]

    def test_a_cancelled_contract_stays_cancelled(self, contract):
        cancel(contract, by=None)
        assert priced((*self.ROW, "booked"), extra=",status").unchanged == 1
        assert lines("contract__status", "price") == [("cancelled", 0)]

    def test_a_dropped_line_stays_dropped(self, contract):
        second = "C", "X", "A", 30, 40, "500"
        priced(self.ROW, second)
        end_early(contract, day(15), by=None)
        assert (priced(self.ROW, second).unchanged, len(lines())) == (2, 1)
        with pytest.raises(OpenQuestions, match="was dropped"):
            priced(self.ROW, (*second[:-1], "600"))
        assert priced(self.ROW, (*second[:-1], "600"), overwrite=True).new == 1
        assert priced(self.ROW, (*second[:-1], "600")).unchanged == len(lines()) == 2

    def test_work_on_a_line_that_an_earlier_release_imported_is_not_undone(self, contract):
        ImportedRow.objects.all().delete()
        extend(contract, day(20), by=None)
        with pytest.raises(OpenQuestions, match="--overwrite"):
            priced(self.ROW)

    def test_a_price_that_is_corrected_after_billing_leaves_a_credit(self):
        install(go_live=day(-60))
        priced(("C", "X", "A", -20, -11, "7000"))
        assert [invoice.net for invoice in bill_everything(day(-1))] == [7000]
        priced(("C", "X", "A", -20, -11, "4000"))
        assert [note.net for note in bill_everything(day(-1))] == [-3000]


class TestEndedLines:
    ROW = "C", "X", "A", -28, -2, "2700"

    def test_after_go_live_a_poster_is_billed_and_needs_no_crew(self):
        install(go_live=day(-32))
        assert "history" not in said(priced(self.ROW, ("D", "X", "B", -5, 4, "1000")))
        assert billable() == 2700 + 1000
        assert not crew_work(day(0))

    def test_billed_through_says_where_billing_starts(self):
        priced(self.ROW)
        priced((*self.ROW, -12), extra=",billed_through")
        assert billable() == 1000

    def test_otherwise_they_are_history_and_show_on_the_board_and_the_map(self, poster):
        assert "Kept 2 ended lines as history" in said(priced(self.ROW, ("D", "X", "S", -3, -2, "600")))
        line = ContractLine.objects.get(face__code="S")
        play(line, make_creative(line.flight), -3)
        priced(("C", "X", "A", -28, -1, "2800"))
        assert billable() == 0
        [(_, cells)] = board([poster], mondays_from(day(-21)))
        assert (cells[0].percent, cells[0].kind) == (100, "contract")
        assert standings([poster], day(-10)) == [(poster, Standing.TAKEN)]

    def test_setting_go_live_later_lists_them_and_asks(self):
        install()
        priced(self.ROW, ("OLD", "X", "A", -90, -60, "900"))
        client, address = client_of(role="owner"), reverse("admin:installation_settings")
        form = client.get(address).context["form"]
        sent = {field.name: field.value() for field in form if field.value() not in (None, "", False)}
        sent |= {"legal_name": "Us", "logo": "", "tax_percent": 0, "go_live": day(-32)}
        asked = client.post(address, sent, follow=True)
        assert "makes 1 line billable" in asked.text and "C (X)" in asked.text and "OLD" not in asked.text
        assert (Installation.objects.get().go_live, billable()) == (None, 0)
        client.post(asked.redirect_chain[-1][0], {"confirmed": "", "seen": 1})
        assert (Installation.objects.get().go_live, billable()) == (day(-32), 2700)
        assert [line.price for line in made_billable(day(-70))] == [900]
        assert not made_billable(day(-30))

    def test_a_poster_that_an_earlier_release_imported_waits_to_be_asked_about(self):
        priced(self.ROW)
        Contract.objects.update(billing="delivered")
        Flight.objects.update(came_posted=False, history_through=None)
        assert (billable(), made_billable(day(-32)).count()) == (0, 1)
        set_go_live(day(-32))
        assert billable() == 2700


class TestOtherColumns:
    def table(self, headers, *cells):
        rows = (f"X,{face},{day(10)},{day(99)},{each}" for face, each in zip("AB", cells, strict=False))
        return "\n".join([f"Client,Panel,From,To,{headers}", *rows])

    def test_a_period_beside_the_price_is_asked_about(self):
        table = self.table("Price,Period", "1000,Monthly")
        [question] = asked("contracts", table)
        assert "price_period" in question
        with pytest.raises(OpenQuestions) as stop:
            load("contracts", table)
        assert "Not used" not in said(stop.value.report)
        assert load("contracts", table, mapping={"price_period": ""}, dry_run=True).new == 1
        assert load("contracts", table.replace("Price", "Total price"), dry_run=True).new == 1
        load("contracts", table, mapping={"price_period": "Period"})
        assert lines("price", "price_period") == [(1000, "month")]

    def test_a_yes_under_cancelled_books_nothing(self):
        load("contracts", self.table("Cancelled", "Yes", "No"))
        assert sorted(lines("face__code", "contract__status")) == [("A", "cancelled"), ("B", "booked")]

    def test_a_column_of_currencies_is_heeded(self):
        [question] = asked("contracts", self.table("Price,Currency", "10,EUR", "10,USD"))
        assert "currency" in question
        assert load("contracts", self.table("Price,Currency", "10,usd", "10,$")).new == 2


class TestLongHistories:
    ROWS = [(f"C{n // 3}", "X", "A", -9 * n - 9, -9 * n - 5, "10") for n in range(30)]

    @pytest.fixture(autouse=True)
    def _small_parts(self, monkeypatch):
        for name in ("ROWS_AT_ONCE", "FEWEST_ROWS", "MOST_ROWS"):
            monkeypatch.setattr(parts, name, 4)
        monkeypatch.setattr(parts, "SQLITE_RETRY_SECONDS", 0)

    def test_a_clash_leaves_no_new_face(self):
        rows = *self.ROWS, ("Y", "X", "NEW", 1, 5, "1"), ("Z", "X", "NEW", 5, 9, "1")
        with pytest.raises(BadRows):
            priced(*rows, create_missing=True)
        assert not Face.objects.filter(code="NEW").exists()
        assert priced(*rows[:-1], create_missing=True).new == 31

    def test_parts_keep_each_contract_whole(self):
        report = priced(*self.ROWS)
        assert (report.new, Contract.objects.count(), report.totals["sum of price"].imported) == (30, 10, 300)
        assert "Kept 30 ended lines" in said(report) and "lacks" not in said(report)
        assert priced(*self.ROWS).unchanged == 30

    @pytest.mark.parametrize(
        "last", [[("Y", "X", "A", 1, 5, "1"), ("Z", "X", "A", 5, 9, "1")], [("Z", "X", "A", -1, -5, "1")]]
    )
    def test_a_clash_or_a_bad_row_anywhere_stores_nothing(self, last):
        with pytest.raises(BadRows):
            priced(*self.ROWS, *last)
        assert not Contract.objects.exists()
        assert "Z,X,A" in priced(*self.ROWS, *last, skip_bad_rows=True).bad_rows[0][1]
