"""The program of a worker process: receive a function, then answer each row with its outcome.

It runs as a script, in a process group of its own, with the descriptors of two channels as arguments.
"""

import os
import pickle
import signal
import sys
from multiprocessing.connection import Connection


def _end_with_parent(channel: int, lifeline: int) -> None:
    """Leave a watcher that ends this whole group once the parent has gone, even by kill -9.

    It is a process, since compiled code in an objective could keep a thread from running.
    """
    if os.fork() == 0:
        os.close(channel)
        os.read(lifeline, 1)  # nothing is ever written, so this returns when the other end closes
        os.killpg(0, signal.SIGKILL)
    os.close(lifeline)


def main(channel: int, lifeline: int) -> None:
    _end_with_parent(channel, lifeline)
    os.set_inheritable(channel, False)
    parent = Connection(channel)
    sys.path[:], sys.argv[:], pickled = parent.recv()
    try:
        evaluate = pickle.loads(pickled)
    except (Exception, SystemExit) as error:
        parent.send(str(error) if isinstance(error, ValueError) else repr(error))
        return
    parent.send(None)
    while True:
        outcome = evaluate(parent.recv())
        sys.stdout.flush()  # a worker is killed, not asked to leave
        parent.send(outcome)


if __name__ == "__main__":
    try:
        main(*map(int, sys.argv[1:]))
    except (EOFError, ConnectionError):
        sys.exit(1)
