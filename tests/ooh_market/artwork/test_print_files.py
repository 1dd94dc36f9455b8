import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.factories import day, make_contract, make_face, make_screen
from tests.ooh_market.shopping import shopper
from waypost.core.pdf import Document


@pytest.mark.parametrize(
    ("make", "cut", "answer"),
    [
        (make_face, slice(None), "The print file is sent."),
        (make_face, slice(-2000), "is cut short"),
        (make_face, slice(9, None), "is not a PDF"),
        (make_screen, slice(None), "Print files are for static faces"),
    ],
)
def test_an_advertiser_sends_a_pdf_that_staff_can_fetch(owner_client, make, cut, answer):
    contract, pdf = make_contract(make(), day(9), day(20)), Document("Poster").render()
    address, file = f"/advertise/contracts/{contract.pk}/print-files/", SimpleUploadedFile("a.pdf", pdf[cut])
    assert answer in shopper(contract.advertiser).post(address, {"pdf": file}, follow=True).text
    fetched = [
        owner_client.get(f"/admin/artwork/contract/{contract.pk}/print-files/?file={each.pk}").getvalue()
        for each in contract.print_files.all()
    ]
    assert fetched == ([pdf] if answer.endswith("sent.") else [])
