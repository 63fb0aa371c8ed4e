"""Lets a block's failure fail a generated script, which GNU Radio would end with status 0."""

import atexit
import os
import sys
from typing import Any


def fail_with(block: Any) -> None:
    """The process exits with status 1 if the block has failed by then."""

    def check() -> None:
        if block.error():
            try:
                sys.stdout.flush()
            finally:
                os._exit(1)

    atexit.register(check)
