import logging
import sys

import structlog


def quiet_local_sdk_logs():
    """Drops the runtime's warnings, as the release does for a local run."""
    structlog.configure(
        wrapper_class=structlog.make_filtering_bound_logger(logging.ERROR),
        logger_factory=structlog.PrintLoggerFactory(sys.stderr),
    )
