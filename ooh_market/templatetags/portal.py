"""Parts of the portal's frame."""

from typing import Any

from django import template
from django.http import HttpRequest
from django.urls import reverse

from ooh_market.advertisers.models import Advertiser
from ooh_market.contracts.plans import current_plan
from ooh_market.contracts.totals import total_up

register = template.Library()


@register.inclusion_tag("portal/plan_bar.html")
def plan_bar(advertiser: Advertiser) -> dict[str, Any]:
    plan = current_plan(advertiser)
    return {"plan": plan, "totals": plan and total_up(list(plan.lines.all()), plan.tax_percent)}


@register.inclusion_tag("portal/nav_link.html")
def nav_link(request: HttpRequest, name: str, title: str) -> dict[str, Any]:
    address = reverse(f"portal:{name}")
    is_current = request.path == address if name == "home" else request.path.startswith(address)
    return {"address": address, "title": title, "is_current": is_current}
