"""The program of a worker process: load a function, then answer each row with its outcome.

It runs as a script, in a process group of its own, with the descriptors of two channels as arguments.
"""

import contextlib
import os
import pickle
import signal
import sys
import types
from multiprocessing.connection import Connection
from typing import Any

PARCEL_VARIABLE = "NKCORE_PARCEL"  # names the file that `parcel.pack` wrote


def _end_with_parent(channel: int, lifeline: int) -> None:
    """Leave a watcher that ends this whole group once the parent has gone, even by kill -9.

    It is a process, since compiled code in an objective could keep a thread from running.
    """
    if os.fork() == 0:
        os.close(channel)
        os.read(lifeline, 1)  # nothing is ever written, so this returns when the other end closes
        with contextlib.suppress(OSError):
            os.unlink(os.environ[PARCEL_VARIABLE])
        os.killpg(0, signal.SIGKILL)
    os.close(lifeline)


def _unpack(main_names: dict[str, Any]) -> Any:
    """The function of the tasks. What it took from the caller's script is put among `main_names`.

    That is where pickle looks for it, if the objective hands it to processes of its own.
    """
    with open(os.environ[PARCEL_VARIABLE], "rb") as file:
        sys.path[:], sys.argv[:] = pickle.load(file)
        evaluate, names = pickle.load(file)
    main_names.update(names)
    return evaluate


def main(channel: int, lifeline: int) -> None:
    _end_with_parent(channel, lifeline)
    os.set_inheritable(channel, False)
    parent = Connection(channel)
    script = sys.modules["__main__"] = types.ModuleType("__main__")  # so that no name replaces one of ours
    script.__file__ = __file__
    try:
        evaluate = _unpack(vars(script))
    except (Exception, SystemExit) as error:
        parent.send(str(error) if isinstance(error, ValueError) else repr(error))
        return
    evaluate.find_generators()
    parent.send(None)
    while True:
        ended = evaluate(*parent.recv())
        sys.stdout.flush()  # a worker is killed, not asked to leave
        parent.send(ended)


if __name__ == "__main__":
    try:
        main(*map(int, sys.argv[1:]))
    except (EOFError, ConnectionError):
        sys.exit(1)
elif __name__ == "__mp_main__":  # in a process that the objective starts by spawn or forkserver
    _unpack(globals())
