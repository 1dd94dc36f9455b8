from playwright.sync_api import expect

from billboards.inventory.models import Face
from tests.factories import make_face, make_user
from tests.support import run_queued_jobs
from waypost.demo.parts import imports
from waypost.files.models import Upload


def test_an_operator_corrects_the_mapping_and_imports(page, sign_in):
    def press(button):
        with page.expect_navigation():
            page.get_by_role("button", name=button, exact=True).click()
        run_queued_jobs()

    sign_in(make_user(role="traffic"))
    page.goto("/admin/files/?kind=faces")
    content = b"Tafel;lat;lon\nA;48,85;2,35\n"
    page.set_input_files("[name=file]", {"name": "tafeln.csv", "mimeType": "text/csv", "buffer": content})
    press("Upload and preview")
    page.get_by_label("Code", exact=True).select_option("Tafel")  # appears as the page redraws itself
    press("Check again")
    page.reload()
    press("Import")
    page.goto("/admin/inventory/map/")
    expect(page.locator(".leaflet-container")).to_be_visible()
    assert Face.objects.values_list("code", "timezone").get() == ("A", "Europe/Paris")


def test_an_operator_answers_the_previews_questions(page, sign_in):
    def press(button):
        with page.expect_navigation():
            page.get_by_role("button", name=button, exact=True).click()
        run_queued_jobs()
        page.reload()

    make_face(code="OAK-01")
    imports.seed_history(None)
    run_queued_jobs()
    sign_in(make_user(role="owner"))  # who may change both faces and their rates
    page.goto(Upload.objects.get().get_absolute_url())
    page.get_by_label("What kind is “Totem”").select_option("digital")
    page.get_by_label("What period are the rates").select_option("four_weeks")
    page.get_by_label("Different: they are others").check()
    press("Check with these answers")
    expect(page.get_by_role("row", name="Sum of rate")).to_contain_text("5,950.00")
    press("Import")
    totem = Face.objects.get(code="OAK-3")
    assert (totem.kind, totem.rate_period, totem.size) == ("digital", "four_weeks", "4' x 6'")
