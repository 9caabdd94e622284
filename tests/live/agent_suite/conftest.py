import os
import time

import pytest
import time_machine

if hours := os.environ.get("HOURS_AGO"):
    time_machine.travel(time.time() - int(hours) * 3600).start()


@pytest.fixture
def anyio_backend():
    return "asyncio"
