import logging
import re

# Players, proposals, invitations and trip requests are opened by a token in their address.
TOKEN_IN_ADDRESS = r"(?<=[/=])[\w:\-]{20,}"
# An exception may quote a token or an API key by itself. A long name in the code has no digit or capital.
BARE_TOKEN = r"(?<![\w\-])(?=[a-z_\-]*[A-Z0-9])[\w\-]{32,}"
TOKEN = re.compile(f"{TOKEN_IN_ADDRESS}|{BARE_TOKEN}")
PASSWORD_IN_ADDRESS = re.compile(r"(?<=://)([^/\s:@]*):[^/\s@]+@")


class Redacting(logging.Formatter):
    def __init__(self) -> None:
        super().__init__("{asctime} {levelname} {name}: {message}", style="{")

    def format(self, record: logging.LogRecord) -> str:
        lines = PASSWORD_IN_ADDRESS.sub(r"\1:…@", super().format(record)).split("\n")
        return "\n".join(line if line.startswith('  File "') else TOKEN.sub("…", line) for line in lines)
