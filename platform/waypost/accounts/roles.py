"""Who may see and change each kind of record. An owner may do everything."""

from django.db import models


class Role(models.TextChoices):
    OWNER = "owner"
    SALES = "sales"
    TRAFFIC = "traffic"
    FINANCE = "finance"
    TRIPS = "trips"
    READ_ONLY = "read_only", "Read-only"


# All staff see these records, and the role adds, changes and deletes them. They are listed by app label.
CHANGED_BY = {
    Role.SALES: {
        "billboards": "Rate GuaranteePolicy GuaranteePlan Outlook LastYear",
        "ooh_market": """
            Advertiser Contact Rep FormerRate FormerAgency Membership Invitation
            DatedRate Season Discount CpmRate
            Terms Contract ContractLine ContractEvent FirstHold ImportedRow Charge
            Brief AvailsLayout Proposal SignedOrder Amendment Wait
            Advice AdviceRun AdvisedRate MonthNote Call LikelyBuyer
            AuctionPolicy Buyer BidFloor Deal Auction Win
        """,
    },
    Role.TRAFFIC: {
        "billboards": """
            Site Face FacePhoto Creative
            Reservation Claim Flight PlannedShare
            AudienceCount RecentAudience Condition FeedHour WeatherArea
            CategoryBan SeparationWaiver FrequencyCap Trigger Pin HousePlacement
            Schedule DayPlan OwedPlays UrgentMessage WonSpot OverlayMark
            Player Pairing LeaseReport
            Play PackedPlays PlaySum SetAsidePlay DailyDelivery Posting DeliveryPolicy SoldFace TriggerWait
            FrozenImpressions FormerLoop
            Crew WorkOrder WorkReport WorkPhoto Outage
            TraceFile Place Preference TrafficSample Fleet LiveTrail
            Network Slice Switch Replay
        """,
        "ooh_market": "Artwork PrintFile Reminder BidCreative",
    },
    Role.FINANCE: {
        "ooh_market": """
            Invoice InvoiceLine InvoiceSettings Payment StoredPreview CreditWatch Unsent BillingTerms
            Receipt Repayment WriteOff Dispute Payer PaymentReminder ReminderSettings
            EInvoiceSettings TaxDetails
            BuyerStatement DailySale
            MakeGood PaceCheck PacingWarning
            Landlord Lease Permit Scan Cost OutageCredit
            LeaseAccrual RentMonth RentStatement RentLine HistoryMark BookedMonth
        """,
        "cards": "CardPayment CardRefund",
        "ledger": "Books ChartOfAccounts Party Entry Leg DayTotal FaceTotal",
    },
    Role.TRIPS: {
        "etourism": """
            Trip TripPhoto Extra Departure SiteSettings Synonym Translation
            Booking TripRequest BookingPayment Review Rating
            Visitor ServedList Click DailyViews FailedSearch Checkpoint
        """,
        "project": "PromotingScreen Promotion",
    },
    Role.OWNER: {
        "billboards": "WeatherFeed",
        "files": "Upload SavedMapping SavedWord",  # to import a file is to change the records that it holds
        "ooh_market": "Floor CpmFloor PriceApproval",
        "jobs": "Job WorkerHeartbeat ModelVersion",
    },
}

# Only an owner sees these, or the records of a library, such as the list of all changes.
PRIVATE = {
    "accounts": "User",
    "cards": "CardSettings",
    "core": "Installation Mail Submission RateCounter",
    "project": "ApiKey RememberedAnswer",
}

# Every API key is an owner's, but most are for programs that others use. These rights also need a scope.
SCOPE_NEEDED = {"ooh_market.view_floor": "floors:read", "ooh_market.change_floor": "floors:write"}


def labels(records: dict[str, str]) -> list[str]:
    """Such as `billboards.face`."""
    return [f"{app}.{name.lower()}" for app, names in records.items() for name in names.split()]


_ROLE_OF = {label: role for role, records in CHANGED_BY.items() for label in labels(records)}


def role_allows(role: str, permission: str) -> bool:
    """Whether the role has a permission such as `billboards.change_face`."""
    if role in (Role.OWNER, ""):
        return role == Role.OWNER
    app_label, _, codename = permission.partition(".")
    action, _, model_name = codename.partition("_")
    changed_by = _ROLE_OF.get(f"{app_label}.{model_name}")
    return changed_by is not None and (action == "view" or role == changed_by)
