# Snakemake applies this to every run, on top of any --profile.

# nkcore takes its own lock, which ends with the process, so the same command resumes after kill -9.
nolock: true
# A job is finished if it wrote its done.json, even if Snakemake did not live to see it.
ignore-incomplete: true
# Submit a cluster job anew, and do not wait for one that an earlier run left.
rerun-incomplete: true
# A job's path holds a digest of all that decides it. Snakemake's other triggers would only repeat work.
rerun-triggers: mtime
scheduler: greedy
quiet: [reason, host]
