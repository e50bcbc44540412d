# PBS, SGE or LSF, through Snakemake's cluster-generic plugin. Name your scheduler, account and queue here.
__use_yte__: true
__variables__:
  scheduler: pbs # or: sge, lsf, slurm
default-resources:
  account: my_account
  queue: my_queue

executor: cluster-generic
jobs: 100 # in the queue at once
retries: 2 # each asks for twice the memory and time
keep-going: true
latency-wait: 60 # seconds for a node's files to appear on the shared file system
max-status-checks-per-second: 2
jobname: nkcore-{name}-{jobid}.sh

# Snakemake appends the job's script to the submit command, and its id to the other two.
# The status is "success" once the scheduler is done with a job, however it ended. A job that
# failed or was killed has left no output, so Snakemake then tries it again.
?if scheduler == "pbs":
  cluster-generic-submit-cmd: >-
    qsub -V -A {resources.account} -q {resources.queue} -j oe -o .snakemake/log/
    -l select=1:ncpus={threads}:mem={resources.mem_mb}mb -l walltime=$(({resources.runtime} * 60))
  cluster-generic-status-cmd: >-
    sh -c 'qstat "$0" >/dev/null 2>&1 && echo running || echo success'
  cluster-generic-cancel-cmd: qdel
?elif scheduler == "sge":
  cluster-generic-submit-cmd: >-
    qsub -terse -V -cwd -S /bin/sh -A {resources.account} -q {resources.queue} -j y -o .snakemake/log/
    -pe smp {threads} -l mem_free=$(({resources.mem_mb} / {threads}))M -l h_rt=$(({resources.runtime} * 60))
  cluster-generic-status-cmd: >-
    sh -c 'qstat -j "$0" >/dev/null 2>&1 && echo running || echo success'
  cluster-generic-cancel-cmd: qdel
?elif scheduler == "lsf":
  cluster-generic-submit-cmd: >-
    sh -c 'bsub -P {resources.account} -q {resources.queue} -o .snakemake/log/ -n {threads}
    -R "span[hosts=1] rusage[mem={resources.mem_mb}MB]" -W {resources.runtime} <"$0" | grep -oE "Job <[0-9]+" | tr -dc 0-9'
  cluster-generic-status-cmd: >-
    sh -c 'bjobs -noheader -o stat "$0" 2>&1 | grep -qE "PEND|PROV|RUN|SUSP|WAIT" && echo running || echo success'
  cluster-generic-cancel-cmd: bkill
?elif scheduler == "slurm":
  cluster-generic-submit-cmd: >-
    sbatch --parsable -A {resources.account} -p {resources.queue} -o .snakemake/log/%j.log
    -c {threads} --mem {resources.mem_mb} -t {resources.runtime}
  cluster-generic-status-cmd: >-
    sh -c 'squeue -h -j "$0" 2>/dev/null | grep -q . && echo running || echo success'
  cluster-generic-cancel-cmd: scancel

# Set the size of jobs with --config job_seconds=600. A `config:` here would be dropped by any --config.
