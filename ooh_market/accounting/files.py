from ooh_market.accounting.bookkeeping import FILES
from waypost.files.registry import Export, register

for file in (each for files in FILES.values() for each in files):
    register(
        Export(
            file.name, file.columns, file.rows, "ooh_market.view_invoice", file.description, sides=["media"]
        )
    )
