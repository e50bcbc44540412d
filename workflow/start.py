"""Snakemake, as `nkcore run` starts it.

Its imports make many objects and no garbage. Collecting among them, during the run and at its end, would
take more than a third of this process's time. Jobs, which compute all results, are processes of their own.
"""

import gc

if __name__ == "__main__":
    gc.disable()
    from snakemake.cli import main

    gc.freeze()
    gc.enable()
    main()
