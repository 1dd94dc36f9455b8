import logging
import re

# Players, proposals, invitations and trip requests are opened by a token in their address.
TOKEN_IN_ADDRESS = re.compile(r"(?<=[/=])[\w:\-]{20,}(?=[/?&\s'\"]|$)")
PASSWORD_IN_ADDRESS = re.compile(r"(?<=://)([^/\s:@]*):[^/\s@]+@")


class Redacting(logging.Formatter):
    def __init__(self) -> None:
        super().__init__("{asctime} {levelname} {name}: {message}", style="{")

    def formatMessage(self, record: logging.LogRecord) -> str:
        return TOKEN_IN_ADDRESS.sub("…", super().formatMessage(record))

    def format(self, record: logging.LogRecord) -> str:
        return PASSWORD_IN_ADDRESS.sub(r"\1:…@", super().format(record))
