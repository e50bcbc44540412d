# A study for nkcore. Run it with `nkcore run` and this file's name; add -n to see its size first.
# It writes results/<name>/report.html, results.duckdb and figures/.
title: Does learning pay on rugged landscapes?
seed: 7
replicates: 200 # runs of each condition; raise it later, and only the new ones are computed

# A list makes a grid, and 2..6 is short for [2, 3, 4, 5, 6].
sweeps:
  - problem:
      kind: nk # or: file, with path: measured.csv
      n: 15
      k: [2, 6, 14]
      # neighbourhood: random
      # change_every: 20
    method:
      kind: hybrid # or: ga, unilem, duolem, lem
      schedule: [0:100, 4:20, 100:0] # learning events before each reproduction : reproductions
      inheritance: darwinian # or: lamarckian
      genes_examined: steepest # or: stochastic, or a number
      population_size: 50
      mutation_rate: 1/n
      # budget: 5000     # equal evaluations, not equal events
      # measures: true   # exploration, diversity and the Baldwin effect

# Without `figures`, you get charts of whatever varies.
# figures:
#   - {kind: profile, x: k, colour: schedule}
#   - {kind: profile, x: k, versus: {schedule: 0:100}} # paired differences
#   - {kind: curve, colour: schedule, panels: k}
