"""Card payments through Stripe's hosted Checkout, so that no card number reaches Waypost.

`paying` starts a payment or asks for a refund. `syncing` records what Stripe says became of them, and tells
the `Till` that an app has declared for the record being paid. `gateway` alone speaks to Stripe.
"""
