"""Small files for tests of the commands."""

CONTRACTS = "advertiser,face,start,end\n" + "".join(
    f"Shop {n % 9},F{(n % 9 + n % 2) % 12},2020-{1 + n // 12:02}-{1 + n % 12:02},2020-{1 + n // 12:02}-20\n"
    for n in range(120)
)
