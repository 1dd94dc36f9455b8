"""PDFs for the printer. They never play, and the artwork's picture is still what is approved."""

from django.core.files import File
from django.db import transaction

from ooh_market.artwork.models import PrintFile
from ooh_market.artwork.submissions import open_lines
from ooh_market.contracts.history import lock, record
from ooh_market.contracts.models import Contract
from waypost.accounts.models import User
from waypost.core.papers import name_to_store
from waypost.errors import Refusal

MAX_FILES = 30


def takes_print(contract: Contract) -> bool:
    return any(not line.face.is_digital for line in open_lines(contract))


@transaction.atomic
def send_print_file(contract: Contract, file: File, note: str = "", *, by: User | None) -> PrintFile:
    lock(contract)
    if not takes_print(contract):
        raise Refusal("Print files are for static faces that are held or booked, until their last day.")
    if contract.print_files.count() >= MAX_FILES:
        raise Refusal(f"A contract takes at most {MAX_FILES} print files.")
    name = (file.name or "")[-200:]
    sent = contract.print_files.create(name=name, note=note, file=File(file, name_to_store(file)))
    record(contract, "Print file sent", f"{name}. {note}", by=by)
    return sent
