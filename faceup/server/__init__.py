"""The server, its store and its web page. `faceup serve` runs it."""

import logging

from faceup.values import escape_log

logger = logging.getLogger(__name__)  # for all of the server, since filters are not inherited
logger.addFilter(escape_log)
