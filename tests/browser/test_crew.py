from urllib.parse import urlsplit

from playwright.sync_api import expect

from billboards.crews import orders
from billboards.crews.models import Crew, WorkPhoto, WorkReport
from billboards.delivery.models import Posting
from ooh_market.artwork import submissions
from tests.billboards.delivery.helpers import picture
from tests.factories import day, make_contract, make_face


def test_a_crew_reports_without_a_signal_and_the_office_hears_once_it_has_one(page):
    crew = Crew.objects.create(name="Van 1", areas=["Mission"])
    for code in ("A", "B"):
        face = make_face(
            code=code, name="2100 Mission Street", area="Mission", latitude=37.7, longitude=-122.4
        )
        submissions.approve(submissions.submit_artwork(make_contract(face, day(-1), day(30)), picture()))
    page.set_viewport_size({"width": 390, "height": 844})
    page.goto(urlsplit(orders.new_link(crew)).path)
    expect(page.get_by_role("status")).to_have_text("2 jobs to do.", timeout=30_000)
    page.evaluate("navigator.serviceWorker.ready")

    page.context.set_offline(True)
    page.context.route("**", lambda route: route.abort())  # going offline leaves the service worker online
    page.reload()
    job = page.locator("article").first
    expect(job.get_by_alt_text("The poster")).to_have_js_property("naturalWidth", 160)
    job.get_by_text("Report", exact=True).click()
    photo = {"name": "proof.png", "mimeType": "image/png", "buffer": picture(3000, 2000).read()}
    job.get_by_label("Add photos").set_input_files([photo, photo])
    expect(job.get_by_alt_text("Your photo")).to_have_count(2)
    job.get_by_role("button", name="Save the report").click()
    expect(page.locator("article")).to_have_count(1)
    job.get_by_text("Report", exact=True).click()
    job.get_by_label("How did it go?").select_option("weather")
    job.get_by_role("button", name="Save the report").click()
    expect(page.locator("article")).to_have_count(0)
    page.reload()
    expect(page.get_by_role("status")).to_contain_text("No connection. 2 reports saved on this phone")
    assert not WorkReport.objects.exists()

    page.context.unroute("**")
    page.context.set_offline(False)
    expect(page.get_by_role("status")).to_have_text("No jobs to do.", timeout=30_000)
    assert sorted(WorkReport.objects.values_list("reason", flat=True)) == ["", "weather"]
    assert (WorkPhoto.objects.count(), bool(Posting.objects.get().photo)) == (2, True)
