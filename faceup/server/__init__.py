"""The server, its store and its web page. `faceup serve` runs it."""

import logging


def _escape(record: logging.LogRecord) -> bool:
    """A name or a damaged row could otherwise forge a line of the log, or drive the terminal."""
    text = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in record.getMessage())
    record.msg, record.args = text, ()
    return True


logger = logging.getLogger(__name__)  # for all of the server, since filters are not inherited
logger.addFilter(_escape)
