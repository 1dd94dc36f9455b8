"""As much of Stripe as Waypost calls, on loopback, after Stripe's API reference.

A test takes the `stripe` fixture, which enters the keys. `stripe.pay(payment)` is the buyer paying, and
`stripe.deliver(client)` sends the webhooks that are due. A browser finds a Pay button at the payment's `url`.
"""

import hmac
import json
import re
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from secrets import token_hex
from urllib.parse import parse_qsl, urlsplit

from django.utils import timezone
from stripe.params import RefundCreateParams
from stripe.params.checkout import SessionCreateParams

SECRET_KEY, WEBHOOK_SECRET = "sk_test_standin", "whsec_standin"


class Invalid(Exception):
    def __init__(self, message, status=400, kind="invalid_request_error", code=None):
        self.status, self.body = status, {"error": {"type": kind, "message": message, "code": code}}


class StandIn:
    def __init__(self):
        self.objects, self.events, self.answers = {}, [], {}
        self.is_down = False
        self.loses_answers = False
        """A request takes effect, but its answer never arrives."""
        self.refund_status = "succeeded"
        self._lock = threading.Lock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), type("Handler", (_Handler,), {"stripe": self}))
        self.address = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def stop(self):
        self._server.shutdown()
        self._server.server_close()

    def all(self, kind):
        return [each for each in self.objects.values() if each["object"] == kind]

    # What buyers, banks and the dashboard do

    def pay(self, payment, *, fee=None, exchange_rate=None):
        """Takes a `CardPayment` or a session's id. The fee, in smallest units, is 2.9% plus 30 by default."""
        session = self.objects[getattr(payment, "session_id", payment)]
        assert session["status"] == "open", f"the page is {session['status']}"
        amount = session["amount_total"]
        fee = round(amount * 0.029) + 30 if fee is None else fee
        movement = self._new("txn", "balance_transaction", fee=fee, exchange_rate=exchange_rate)
        intent = self._new("pi", "payment_intent", amount=amount, currency=session["currency"])
        charge = self._new("ch", "charge", balance_transaction=movement["id"], disputed=False)
        intent["latest_charge"] = charge["id"]
        session.update(status="complete", payment_status="paid", payment_intent=intent["id"], url=None)
        self._announce("checkout.session.completed", session)
        return session

    def expire(self, payment):
        session = self.objects[getattr(payment, "session_id", payment)]
        if session["status"] != "open":
            raise Invalid("Only Checkout Sessions with a status of open can be expired.")
        session.update(status="expired", url=None)
        self._announce("checkout.session.expired", session)
        return session

    def refund(self, intent_id, amount, metadata=None):
        intent = self._find(intent_id)
        earlier = [each for each in self.all("refund") if each["payment_intent"] == intent_id]
        if amount > intent["amount"] - sum(each["amount"] for each in earlier if each["status"] != "failed"):
            raise Invalid("The refund is greater than the unrefunded amount on the charge.")
        _check_amount(amount, intent["currency"])
        fields = {"payment_intent": intent_id, "amount": amount, "metadata": metadata or {}}
        refund = self._new("re", "refund", status=self.refund_status, **fields)
        self._announce("refund.created", refund)
        return refund

    def fail_refund(self, refund):
        refund.update(status="failed", failure_reason="expired_or_canceled_card")
        self._announce("refund.failed", refund)

    def charge_back(self, intent_id, fee=1500):
        intent = self.objects[intent_id]
        self.objects[intent["latest_charge"]]["disputed"] = True
        movement = self._new("txn", "balance_transaction", fee=fee, exchange_rate=None)
        fields = {"payment_intent": intent_id, "amount": intent["amount"], "balance_transactions": [movement]}
        dispute = self._new("du", "dispute", status="needs_response", **fields)
        self._announce("charge.dispute.funds_withdrawn", dispute)
        return dispute

    def close_dispute(self, dispute, status):
        dispute["status"] = status
        self._announce("charge.dispute.closed", dispute)

    # Webhooks

    def deliver(self, client, *, keep=False, secret=WEBHOOK_SECRET, age=0):
        """Posts each event that is due, and gives the statuses. With `keep`, they stay due."""
        events, self.events = self.events, list(self.events) if keep else []
        statuses = []
        for body in events:
            sent = int(time.time()) - age
            signature = hmac.new(secret.encode(), f"{sent}.{body}".encode(), "sha256").hexdigest()
            headers = {"Stripe-Signature": f"t={sent},v1={signature}"}
            statuses.append(
                client.post("/cards/webhook/", body, "application/json", headers=headers).status_code
            )
        return statuses

    def _announce(self, kind, subject):
        event = {"id": f"evt_{token_hex(8)}", "object": "event", "type": kind, "data": {"object": subject}}
        self.events.append(json.dumps(event))

    # The API

    def answer(self, method, path, fields, headers):
        if self.is_down:
            raise Invalid("Something went wrong on Stripe's end.", 500, "api_error")
        if headers["Authorization"] != f"Bearer {SECRET_KEY}":
            raise Invalid("Invalid API Key provided.", 401)
        with self._lock:
            if method == "GET":
                return self._get(path, fields)
            key = headers["Idempotency-Key"] or token_hex()
            if key not in self.answers:
                self.answers[key] = (path, fields), dict(self._post(path, fields))
            asked, answer = self.answers[key]
            if asked != (path, fields):
                raise Invalid("The key was first used with other parameters.", kind="idempotency_error")
            if self.loses_answers:
                raise Invalid("Gateway timeout.", 504, "api_error")
            return answer

    def _get(self, path, fields):
        lists = {
            "/v1/checkout/sessions": "checkout.session",
            "/v1/refunds": "refund",
            "/v1/disputes": "dispute",
        }
        if path in lists:
            intent = fields.get("payment_intent")
            found = [each for each in self.all(lists[path]) if intent in (None, each["payment_intent"])]
            return {"object": "list", "url": path, "has_more": False, "data": found[::-1]}
        found = self._find(path.rpartition("/")[2])
        return self._expanded(found, fields["expand[0]"].split(".")) if fields else found

    def _expanded(self, found, names):
        if not (names and found[names[0]]):
            return found
        return found | {names[0]: self._expanded(self.objects[found[names[0]]], names[1:])}

    def _post(self, path, fields):
        if path == "/v1/checkout/sessions":
            return self._open_session(_known(fields, SessionCreateParams))
        if path == "/v1/refunds":
            _known(fields, RefundCreateParams)
            metadata = {name[9:-1]: value for name, value in fields.items() if name.startswith("metadata[")}
            return self.refund(fields["payment_intent"], int(fields["amount"]), metadata)
        if match := re.fullmatch(r"/v1/checkout/sessions/(\w+)/expire", path):
            return self.expire(self._find(match[1])["id"])
        raise Invalid("Unrecognized request URL.", 404)

    def _open_session(self, fields):
        if not 30 * 60 <= int(fields["expires_at"]) - timezone.now().timestamp() <= 24 * 3600:
            raise Invalid("expires_at must be 30 minutes to 24 hours from now.")
        price = "line_items[0][price_data]"
        amount, currency = int(fields[f"{price}[unit_amount]"]), fields[f"{price}[currency]"]
        _check_amount(amount, currency)
        if currency == "usd" and not 50 <= amount <= 99_999_999:
            raise Invalid("The total amount must be from $0.50 to $999,999.99.", code="amount_too_small")
        session = self._new("cs_test", "checkout.session", amount_total=amount, currency=currency)
        session.update(status="open", payment_status="unpaid", payment_intent=None)
        session.update({name: fields[name] for name in ("mode", "success_url", "cancel_url")})
        session.update(locale=fields.get("locale"), name=fields[f"{price}[product_data][name]"])
        session["url"] = f"{self.address}/c/pay/{session['id']}"
        return session

    def _new(self, prefix, kind, **fields):
        made = {
            "id": f"{prefix}_{token_hex(12)}",
            "object": kind,
            "created": int(timezone.now().timestamp()),
            "livemode": False,
        }
        return self.objects.setdefault(made["id"], made | fields)

    def _find(self, name):
        if name not in self.objects:
            raise Invalid(f"No such object: {name}", 404, code="resource_missing")
        return self.objects[name]


def _known(fields, parameters):
    """The SDK's lists of parameters are generated from Stripe's own specification."""
    if unknown := {name.partition("[")[0] for name in fields} - parameters.__annotations__.keys():
        raise Invalid(f"Received unknown parameters: {unknown}", code="parameter_unknown")
    return fields


def _check_amount(amount, currency):
    step = 10 if currency in ("bhd", "jod", "kwd", "omr", "tnd") else 100 if currency in ("isk", "ugx") else 1
    if amount <= 0 or amount % step:
        raise Invalid(f"An amount in {currency} must be a positive multiple of {step}.")


class _Handler(BaseHTTPRequestHandler):
    stripe: StandIn

    def do_GET(self):
        address = urlsplit(self.path)
        sent = self.rfile.read(int(self.headers["Content-Length"] or 0)).decode()
        if address.path.startswith("/c/pay/"):
            return self._checkout_page(address.path.rpartition("/")[2])
        try:
            fields = dict(parse_qsl(address.query or sent))
            status, body = 200, self.stripe.answer(self.command, address.path, fields, self.headers)
        except Invalid as error:
            status, body = error.status, error.body
        # Stripe's own header, which here spares tests the SDK's wait before a retry.
        return self._send(status, json.dumps(body), {"Stripe-Should-Retry": "false"})

    do_POST = do_GET

    def _checkout_page(self, session_id):
        if self.command == "POST":
            return self._send(303, "", {"Location": self.stripe.pay(session_id)["success_url"]})
        back = self.stripe.objects[session_id]["cancel_url"]
        page = f'<form method="post"><button>Pay</button></form><a href="{back}">Back</a>'
        return self._send(200, page, {"Content-Type": "text/html"})

    def _send(self, status, body, headers):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body.encode())}).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *arguments):
        pass
