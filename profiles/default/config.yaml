# Snakemake applies this to every run, on top of any --profile.

# nkcore takes its own lock, which ends with the process, so the same command resumes after kill -9.
nolock: true
rerun-incomplete: true
# A job's path holds a digest of all that decides it. Snakemake's other triggers would only repeat work.
rerun-triggers: mtime
scheduler: greedy
