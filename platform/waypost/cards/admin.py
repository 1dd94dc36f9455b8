from typing import Any

from django import forms
from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from waypost.cards.gateway import calling
from waypost.cards.models import CardPayment, CardSettings
from waypost.cards.paying import takes_cards
from waypost.cards.views import EVENTS
from waypost.core.console import Entry, Menu, page, render_page
from waypost.core.mail import absolute_url
from waypost.core.money import format_money
from waypost.core.steps import Step, Steps, StepsAdmin
from waypost.errors import Refusal
from waypost.jobs.queue import enqueue

STEPS = Steps("admin:cards_cardpayment_change")


class KeysForm(forms.ModelForm[CardSettings]):
    class Meta:
        model = CardSettings
        fields = ["secret_key", "webhook_secret"]
        widgets = {name: forms.PasswordInput({"autocomplete": "new-password"}) for name in fields}

    def clean(self) -> Any:
        for name in self.fields.keys() - self.errors.keys():
            self.cleaned_data[name] = self.cleaned_data[name] or getattr(self.instance, name)
            if not self.cleaned_data[name]:
                self.add_error(name, "Both are needed.")
        if not self.errors:
            CardSettings(**self.cleaned_data).clean_fields()  # before Stripe is asked
            try:
                with calling(self.cleaned_data["secret_key"]) as stripe:
                    stripe.v1.checkout.sessions.list({"limit": 1})
            except Refusal as refusal:
                self.add_error("secret_key", str(refusal))
        return self.cleaned_data


@page("settings/cards/", permission="cards.change_cardsettings", menu=Menu(Entry.SETTINGS, 25, "Cards"))
def card_settings(request: HttpRequest) -> HttpResponse:
    if "forget" in request.POST:
        if takes_cards() and CardPayment.objects.unsettled().exists():
            messages.error(request, "Some payments or refunds are still under way. Try again in an hour.")
        else:
            CardSettings().save()
            messages.success(request, "Cards are no longer taken.")
        return redirect("admin:card_settings")
    form = KeysForm(request.POST or None, instance=CardSettings.current())
    if form.is_valid():
        form.save()
        messages.success(request, "Stripe accepts the key. Cards can now be taken.")
        return redirect("admin:card_settings")
    context = {"stored": CardSettings.current(), "webhook": absolute_url(reverse("card_webhook"))}
    return render_page(request, "cards/settings.html", "Cards", form=form, events=EVENTS, **context)


@STEPS.add("Mark as dealt with", text="It leaves Today. Pay a failed refund some other way first.")
class DealtWith(Step[CardPayment]):
    @classmethod
    def suits(cls, record: CardPayment) -> bool:
        return record.refunds.filter(needs_attention=True).exists()

    def take(self, by: Any) -> None:
        self.record.refunds.update(needs_attention=False)


@STEPS.add("Ask Stripe again", text="For a refund or chargeback that is missing here.")
class AskAgain(Step[CardPayment]):
    done = "Stripe is being asked. Reload this page in a moment."

    def take(self, by: Any) -> None:
        enqueue("sync_cards", created_by=by, only=self.record.pk)


@admin.register(CardPayment)
class CardPaymentAdmin(StepsAdmin):
    menu = Menu(Entry.BOOKS, 50)
    introduction = "Payments by card appear here, once an owner has entered Stripe's keys in Settings."
    steps, page_template = STEPS, "cards/payment.html"
    list_display = ["label", "created_at", "state", "written_amount", "written_fee"]
    list_filter = ["state", "refunds__needs_attention"]
    search_fields = ["label", "intent_id"]

    @admin.display(description="amount", ordering="amount")
    def written_amount(self, payment: CardPayment) -> str:
        return format_money(payment.amount)

    @admin.display(description="fee")
    def written_fee(self, payment: CardPayment) -> str:
        return "" if payment.fee is None else format_money(payment.fee)
