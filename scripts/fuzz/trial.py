"""One input through one target, under a limit of CPU time."""

import signal
import time
import traceback
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from tierwork.base.errors import TierworkError, TierworkWarning


class Hang(BaseException):
    """No handler of the code under test catches it."""


class Outcome(NamedTuple):
    fault: str | None
    """The kind of exception and the place that it came from."""
    seconds: float


def trial(target: Callable[[Any], object], data: object, limit: float) -> Outcome:
    def ring(*_: object) -> None:
        raise Hang

    signal.signal(signal.SIGVTALRM, ring)
    start, fault = time.process_time(), None
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, limit)
        try:
            target(data)
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    except TierworkError as error:
        str(error)
    except (Exception, Hang) as error:
        frames = traceback.extract_tb(error.__traceback__)
        frame = [frames[0], *(each for each in frames if "tierwork" in Path(each.filename).parts)][-1]
        fault = f"{type(error).__name__} at {'.'.join(Path(frame.filename).with_suffix('').parts[-2:])}:{frame.lineno}"
    return Outcome(fault, time.process_time() - start)


def fail_on_warnings() -> None:
    """A warning from Python or NumPy would reach the user's terminal, and may mean an overflow."""
    warnings.simplefilter("error", RuntimeWarning)
    warnings.simplefilter("error", FutureWarning)
    warnings.simplefilter("ignore", TierworkWarning)
