"""The only code that speaks to bidders. It calls many at once, and nothing that they do can make it wait."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from ipaddress import ip_address
from typing import Any, NamedTuple

import aiohttp
from yarl import URL

from ooh_market.programmatic.hosts import Hosts, host_of, read_address

AT_ONCE = 40  # for each buyer
FAULTS_IN_A_ROW = 40  # after which a buyer's other calls are not made
REDIRECTS = (301, 302, 303, 307, 308)


@dataclass(frozen=True)
class Call:
    buyer_id: int
    hosts: Hosts
    address: str
    seconds: float
    most_bytes: int = 0
    """With none, the answer's body is not read."""
    body: bytes | None = None
    headers: dict[str, str] = field(default_factory=dict)
    redirects: int = 0
    """How many to follow, among the allowed hosts."""


class Answer(NamedTuple):
    body: bytes = b""
    fault: str = ""
    was_sent: bool = True
    """False only where the bidder cannot have had the request."""
    status: int = 0


NOT_MADE = Answer(
    fault="It was not asked, because its other answers had failed or taken too long.", was_sent=False
)


def make_calls(calls: Sequence[Call], deadline: float) -> list[Answer]:
    """None is begun after the deadline, which is by `time.monotonic`."""
    return asyncio.run(_make_calls(calls, deadline)) if calls else []


async def _make_calls(calls: Sequence[Call], deadline: float) -> list[Answer]:
    answers, places, faults = [NOT_MADE] * len(calls), defaultdict(list), defaultdict[int, int](int)
    for place, call in enumerate(calls):
        places[call.buyer_id].append(place)

    async def work(buyer_id: int, waiting: Iterator[int]) -> None:
        for place in waiting:
            if faults[buyer_id] >= FAULTS_IN_A_ROW or time.monotonic() > deadline:
                return
            answers[place] = await _answer(session, calls[place])
            faults[buyer_id] = faults[buyer_id] + 1 if answers[place].fault else 0

    async with aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0, resolver=_PublicResolver()),
        cookie_jar=aiohttp.DummyCookieJar(),
        headers={"User-Agent": "Waypost", "Accept-Encoding": "identity"},
        auto_decompress=False,
        middlewares=[_never_again],
    ) as session:
        queues = {buyer_id: iter(its_own) for buyer_id, its_own in places.items()}
        await asyncio.gather(*(work(*queue) for queue in queues.items() for _ in range(AT_ONCE)))
    return answers


class _Fault(Exception):
    pass


class _PublicResolver(aiohttp.ThreadedResolver):
    """A bidder controls where its names lead, and must not lead them into the operator's own network."""

    async def resolve(self, host: str, *args: Any, **kwargs: Any) -> Any:
        found = await super().resolve(host, *args, **kwargs)
        if not all(ip_address(each["host"]).is_global for each in found):
            raise OSError(0, "the name leads to a private address")
        return found


async def _never_again(request: aiohttp.ClientRequest, send: Any) -> aiohttp.ClientResponse:
    """aiohttp would repeat a GET whose connection broke, and a billing notice might then count twice."""
    try:
        return await send(request)
    except aiohttp.ClientConnectorError:
        raise
    except (aiohttp.ClientOSError, aiohttp.ServerDisconnectedError):
        raise _Fault("It closed the connection without answering.") from None


async def _answer(session: aiohttp.ClientSession, call: Call) -> Answer:
    if not (address := read_address(call.address)):
        return Answer(fault="That is not a web address.", was_sent=False)
    if not call.hosts.allow(address):
        return Answer(fault=f"The host {host_of(address)} is not allowed for this buyer.", was_sent=False)
    try:
        async with asyncio.timeout(call.seconds):
            return await _follow(session, call, address)
    except aiohttp.ConnectionTimeoutError:
        return Answer(fault="It could not be reached in time.", was_sent=False)
    except aiohttp.ClientConnectorError as error:
        cause = (
            "its certificate is not trusted" if isinstance(error, aiohttp.ClientSSLError) else error.strerror
        )
        return Answer(fault=f"It could not be reached: {cause}.", was_sent=False)
    except TimeoutError:
        return Answer(fault=f"It did not answer within {call.seconds:g} s.")
    except (aiohttp.ClientError, ValueError):
        return Answer(fault="Its answer was cut short, or was not HTTP.")
    except _Fault as fault:
        return Answer(fault=str(fault))


async def _follow(session: aiohttp.ClientSession, call: Call, address: URL) -> Answer:
    for _ in range(call.redirects + 1):
        async with session.request(
            "GET" if call.body is None else "POST",
            address,
            data=call.body,
            headers=call.headers,
            allow_redirects=False,
            timeout=aiohttp.ClientTimeout(connect=0.9 * call.seconds),
        ) as response:
            if call.redirects and response.status in REDIRECTS:
                target = read_address(str(address.join(URL(response.headers.get("Location", "")))))
                if not (target and call.hosts.allow(target)):
                    where = host_of(target) if target else "somewhere"
                    raise _Fault(f"It redirects to {where}, which is not allowed for this buyer.")
                address = target
            elif response.status >= (300 if call.most_bytes else 400):
                return Answer(fault=f"It answered with status {response.status}.", status=response.status)
            else:
                body = await _read(response, call.most_bytes) if call.most_bytes else b""
                return Answer(body, status=response.status)
    raise _Fault(f"It redirects more than {call.redirects} times.")


async def _read(response: aiohttp.ClientResponse, most_bytes: int) -> bytes:
    body = bytearray()
    async for part in response.content.iter_any():
        body += part
        if max(len(body), response.content_length or 0) > most_bytes:
            raise _Fault(f"Its answer is larger than {most_bytes / 1e6:g} MB.")
    return bytes(body)
