"""Parts of the portal's frame."""

from typing import Any

from django import template
from django.urls import reverse

from ooh_market.advertisers.models import Advertiser
from ooh_market.contracts.plans import current_lines, current_plan
from ooh_market.contracts.totals import total_up
from ooh_market.pricing.models import CpmRate

register = template.Library()


@register.inclusion_tag("portal/plan_bar.html")
def plan_bar(advertiser: Advertiser) -> dict[str, Any]:
    plan = current_plan(advertiser)
    return {"plan": plan, "totals": plan and total_up(current_lines(plan), plan.tax_percent)}


@register.simple_tag
def sells_impressions() -> bool:
    return CpmRate.objects.exists()


@register.inclusion_tag("portal/nav_link.html", takes_context=True)
def nav_link(context: Any, name: str, title: str) -> dict[str, Any]:
    address, contract = reverse(f"portal:{name}"), context.get("contract")
    # A plan is shown at the address of the contract that it may become.
    here = reverse("portal:plan") if contract and contract.is_draft else context.request.path
    is_current = here == address if name == "home" else here.startswith(address)
    return {"address": address, "title": title, "is_current": is_current}
