"""The peer: a native Bindu agent that echoes, after ECHO_DELAY seconds."""

import os
import time

from bindu.penguin.bindufy import bindufy

DELAY = float(os.environ.get("ECHO_DELAY", "0"))


def echo(messages):
    if DELAY:
        time.sleep(DELAY)
    return messages[-1]["parts"][0]["text"]


bindufy(
    {
        "author": "bench@example.com",
        "name": "echo",
        "description": "Echoes.",
        "telemetry": False,
        "enable_system_message": False,
        "deployment": {"url": os.environ["ECHO_URL"], "expose": False},
    },
    echo,
    key_dir=os.getcwd(),
)
