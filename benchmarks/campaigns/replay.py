"""Eight weeks of selling and delivering on a city's counts. Requests and dark screens are simulated."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from billboards.guarantees.allocation import MOST_OF_A_LOOP, Headroom, allocate, with_cushion
from billboards.guarantees.flows import Demand, Pools, Supply
from billboards.guarantees.last_year import corrections, daily_totals
from billboards.guarantees.models import GuaranteePolicy
from waypost.learning.audience.clock import HOUR, wall_seconds
from waypost.learning.audience.forms import FORMS
from waypost.learning.audience.history import MEMORY, without_outages
from waypost.learning.audience.records import Records

DAYS = 56
DAYPARTS = (range(6, 10), range(10, 16), range(16, 20), range(20, 24))
ASKED, DARK, NEARLY_WHOLE = 1.3, 0.02, 0.95
TRUST = GuaranteePolicy().trust


@dataclass(frozen=True)
class City:
    """Tables are (screens, days, 24), and empty while the screens are closed."""

    counts: np.ndarray
    """An hour that was not counted has its forecast, as it would on an invoice."""
    forecasts: list[np.ndarray]
    """One for each day, from the counts that had arrived when it began."""
    seasons: list[np.ndarray]
    """What last year multiplied each of those by, as (screens, days, 1). Days that are over have 0."""


Planner = Callable[[Supply, list[Demand], int], list[np.ndarray]]


def read_city(records: Records, weeks_back: int = 0) -> City:
    """The eight weeks of whole days that end so many weeks before the counts do."""
    counted, zone = without_outages(records.history), str(records.faces["zone"].iloc[0])
    end = (int(counted.groupby("face")["clock"].max().median()) + 1) // 24 * 24 - weeks_back * 168
    start = end - DAYS * 24
    rows = counted[counted["clock"].between(start, end - 1) & (counted["clock"] % 24 >= DAYPARTS[0].start)]
    hours = rows.groupby("face")["clock"].nunique()
    known = counted.loc[counted["clock"] < start - 168, "face"].unique()
    faces = hours.index[(hours >= NEARLY_WHOLE * DAYS * sum(map(len, DAYPARTS))) & hours.index.isin(known)]
    if faces.empty:
        raise SystemExit("No site has nearly whole counts for the last eight weeks, and a week before them.")
    times = np.arange(start - 24, end + 24) * HOUR + int(counted["time"].iloc[-1]) % HOUR
    grid = pd.DataFrame({"time": times, "clock": wall_seconds(times, zone) // HOUR, "count": 0, "ad": 0})
    grid = grid[grid["clock"].between(start, end - 1)].merge(pd.DataFrame({"face": faces}), how="cross")

    def table(cells: pd.DataFrame, values: np.ndarray, empty: float) -> np.ndarray:
        found = np.full((len(faces), DAYS * 24), empty)
        found[faces.get_indexer(cells["face"]), cells["clock"] - start] = values
        return found.reshape(len(faces), DAYS, 24) * (np.arange(24) >= DAYPARTS[0].start)

    forecasts, seasons, records = [], [], replace(records, memory=MEMORY)
    is_open = np.tile(np.arange(24) >= DAYPARTS[0].start, (len(faces), 1))
    for day in range(DAYS):
        origin = int(grid.loc[grid["clock"] >= start + day * 24, "time"].min()) - 24 * HOUR
        past, regions = records.past(origin)
        ahead = records.ahead(grid, regions, origin).drop(columns="count")
        forecasts.append(table(grid, FORMS["default"](past, ahead), 0.0))
        arrived = without_outages(records.history[records.history["time"] < origin])
        totals = daily_totals(arrived, faces, is_open, start // 24 + day)
        coming = corrections(totals, forecasts[-1][:, day:].sum(axis=2))
        seasons.append(np.pad(coming, [(0, 0), (day, 0)])[:, :, None])
    rows = rows[rows["face"].isin(faces)]
    counts = table(rows, rows["count"].to_numpy(), np.nan)
    latest = np.stack([forecasts[day][:, day] for day in range(DAYS)], axis=1)
    return City(np.where(np.isnan(counts), latest, counts), forecasts, seasons)


def replay(city: City, seed: int) -> dict[str, float]:
    random, whole = np.random.default_rng(seed), np.ones(city.counts.shape)
    requests, is_dark = _requests(city.forecasts[0], random), random.random(whole.shape[:2]) < DARK
    sold: list[Demand] = []
    supply = Supply(city.forecasts[0] * city.seasons[0], whole)
    for request in requests:
        if Headroom(supply, sold, request).most(TRUST) >= request.impressions:
            sold.append(request)
    goals = np.array([each.impressions for each in sold])
    ours, pro_rata = (_deliver(city, sold, is_dark, planner) for planner in (_joint_plan, _pro_rata))
    knowing = Pools(Supply(city.counts * ~is_dark[:, :, None], whole), requests)
    return {
        "requests": len(requests),
        "campaigns": len(sold),
        "met": int((ours >= 0.99 * goals).sum()),
        "met_pro_rata": int((pro_rata >= 0.99 * goals).sum()),
        "goals": goals.sum(),
        "played": ours.sum(),
        "billed": np.minimum(ours, goals).sum(),
        "billed_pro_rata": np.minimum(pro_rata, goals).sum(),
        "bound": knowing.fill(knowing.nothing, np.array([each.impressions for each in requests])).sum(),
    }


def _requests(forecast: np.ndarray, random: np.random.Generator) -> list[Demand]:
    places = np.arange(forecast.size).reshape(forecast.shape)
    requests: list[Demand] = []
    while sum(each.impressions for each in requests) < ASKED * forecast.sum():
        screens = random.permutation(len(forecast))[: random.integers(3, 16)]
        length = random.choice([7, 14, 28])
        first = random.integers(DAYS - length + 1)
        parts = range(4) if random.random() < 0.6 else random.permutation(4)[:2]
        hours = [hour for part in parts for hour in DAYPARTS[part]]
        cells = places[np.ix_(screens, np.arange(first, first + length), np.array(hours))].ravel()
        goal = random.uniform(0.05, 0.25) * forecast.ravel()[cells].sum()
        requests.append(Demand(goal, cells, np.full(len(cells), MOST_OF_A_LOOP), first + length - 1))
    return requests


def _deliver(city: City, sold: list[Demand], is_dark: np.ndarray, planner: Planner) -> np.ndarray:
    """Each campaign's impressions. A plan is made each midnight, when yesterday's counts have not come.

    Yesterday's dark screens are back in it, since the product plans again as soon as one returns. It is not
    told of today's, although the product would see them within minutes.
    """
    measured, unmeasured, played = np.zeros((3, len(sold)))
    seen, doubt = (city.counts * ~is_dark[:, :, None]).ravel(), TRUST if planner is _joint_plan else 1
    for day in range(DAYS):
        forecast = city.forecasts[day]
        audience = forecast * city.seasons[day]
        left = [each.impressions for each in sold] - measured - doubt * unmeasured
        if planner is _joint_plan:
            left[:] = [
                with_cushion(need, each.impressions, unsure, each.days_left - day)
                for each, need, unsure in zip(sold, left, unmeasured, strict=True)
            ]
        demands = [
            replace(each, impressions=max(need, 0) * (each.days_left >= day), days_left=each.days_left - day)
            for each, need in zip(sold, left, strict=True)
        ]
        measured, estimate = played.copy(), (forecast * ~is_dark[:, :, None]).ravel()
        shares = planner(Supply(audience, np.ones(audience.shape)), demands, day)
        for at, (demand, share) in enumerate(zip(demands, shares, strict=True)):
            today = share * (demand.cells // 24 % DAYS == day) * (audience.ravel()[demand.cells] > 0)
            played[at] += today @ seen[demand.cells]
            unmeasured[at] = today @ estimate[demand.cells]
    return played


def _joint_plan(supply: Supply, demands: list[Demand], day: int) -> list[np.ndarray]:
    is_today = np.broadcast_to(np.arange(DAYS) == day, supply.free.shape[:2])
    running = [each for each in demands if each.impressions]
    shares = iter(allocate(supply, running, is_today, TRUST).shares if running else ())
    return [next(shares) if each.impressions else each.most * 0 for each in demands]


def _pro_rata(supply: Supply, demands: list[Demand], day: int) -> list[np.ndarray]:
    """What is left over the audience that is left. In an hour that is asked too much of, all give way."""
    audience, asked, shares = supply.audience.ravel(), np.zeros(supply.free.size), []
    for demand in demands:
        shares.append(np.minimum(demand.impressions / max(audience[demand.cells].sum(), 1), demand.most))
        asked[demand.cells] += shares[-1]
    return [share / np.maximum(asked[each.cells], 1) for each, share in zip(demands, shares, strict=True)]


def figures(runs: list[dict[str, float]]) -> dict[str, float]:
    """Over all the runs' campaigns together."""
    total = {name: float(sum(run[name] for run in runs)) for name in runs[0]}
    short, short_pro_rata = (1 - total[name] / total["goals"] for name in ("billed", "billed_pro_rata"))
    return {
        "met_goal": total["met"] / total["campaigns"],
        "billed_vs_bound": total["billed"] / total["bound"],
        "shortfall_vs_pro_rata": min(short_pro_rata / max(short, 1e-9), 100),
        "goal_vs_delivered": total["billed"] / total["played"],
        "shortfall": short,
        "shortfall_pro_rata": short_pro_rata,
        "met_goal_pro_rata": total["met_pro_rata"] / total["campaigns"],
        "billed_vs_bound_pro_rata": total["billed_pro_rata"] / total["bound"],
        "requests": total["requests"],
        "campaigns": total["campaigns"],
    }
