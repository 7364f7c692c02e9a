"""The servers that NonJavaClientsTest has started for this program."""

import os
import time

SERVER = {"host": "127.0.0.1", "port": int(os.environ["AERIE_PORT"])}
CLUSTER_NODE = {"host": "127.0.0.1", "port": int(os.environ["AERIE_CLUSTER_PORT"])}


def until(condition):
    """Polls until the condition holds. NonJavaClientsTest's timeout ends the wait."""
    while not condition():
        time.sleep(0.002)
