"""Learning and evolution: from study files to databases, figures and reports."""

import sys
from pathlib import Path

# In a checkout, the source beside this file is the one that runs.
sys.path.insert(0, workflow.basedir)

from nkcore.launch.session import COMMAND, Session


configfile: Path(workflow.basedir) / "config" / "config.yaml"


report: "workflow/report/workflow.rst"


session = Session(config, cores=workflow.resource_settings.cores or 1, planning=not workflow.remote_exec)


wildcard_constraints:
    study="[^/]+",
    job="[0-9a-f]+",


onstart:
    session.start()


rule all:
    input:
        lambda _: session.targets(session.defaults),


include: "workflow/rules/studies.smk"
include: "workflow/rules/banks.smk"
include: "workflow/rules/simulate.smk"
include: "workflow/rules/database.smk"
include: "workflow/rules/figures.smk"
