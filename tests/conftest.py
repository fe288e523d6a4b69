import atexit
import gc
import signal

import pytest

import edge

# A shell's background job ignores Ctrl-C, and the commands that the tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
# A command that a test runs in its own process freezes objects, which zxing-cpp would report as leaked.
atexit.register(gc.unfreeze)


@pytest.fixture(scope="session")
def reader():
    return edge.Reader()
