import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.factories import day, make_contract, make_face, make_screen
from tests.ooh_market.pricing.support import with_key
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


def test_the_api_takes_lists_and_gives_print_files(owner):
    contract, api = (
        make_contract(make_face(), day(5), day(30)),
        with_key(owner, "artwork:read", "artwork:write"),
    )

    def upload(content):
        sent = {"contract": contract.pk, "file": SimpleUploadedFile("Poster.pdf", content)}
        return api.post("/api/v1/print-files/upload/", sent, format="multipart")

    assert (upload(b"Not one").status_code, upload(whole := b"%PDF-1.7 %%EOF").status_code) == (422, 201)
    [listed] = api.get("/api/v1/print-files/", {"contract": contract.pk}).json()["results"]
    assert (listed["name"], api.get(f"/api/v1/print-files/{listed['id']}/file/").getvalue()) == (
        "Poster.pdf",
        whole,
    )
