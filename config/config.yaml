# The studies that `snakemake --cores all` runs: names of files in config/studies, or paths.
# README.md in this folder lists every key.
studies:
  - todd2020
  - michalski2000
  - learning-vs-lem
