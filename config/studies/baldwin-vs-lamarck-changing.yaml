title: Baldwinian or Lamarckian search in a changing world?
description: >-
  Every few generations, a third or all of the loci of an NK landscape get new contributions. The world is new each time, or
  alternates between two environments. Baldwinian search (Darwinian inheritance) and Lamarckian search have equal generations and equal
  evaluations, and meet the same changes. An average over all events charges Baldwinian learners for their youth, so the
  claims are also judged on adults alone. The set-up is ours, and the claims are hypotheses that were written before it was run.
seed: 18
replicates: 100
sweeps:
  - problem:
      - {kind: nk, n: 15, k: 4, change_unit: generations, change_every: [1, 2, 5, 10, 25], change_amount: [0.33, 1], environments: [null, 2]}
    method:
      - {kind: hybrid, schedule: 4:100, inheritance: [darwinian, lamarckian], traces: true}
      - {kind: hybrid, schedule: 0:100}
figures:
  - {name: lifetimes, x: change_every, y: average_mean, colour: [schedule, inheritance], panels: [environments, change_amount], log_x: true}
claims:
  - text: Over whole lifetimes, Lamarckian populations are fitter where change is slow.
    outcome: average_mean
    higher: {inheritance: lamarckian}
    than: {inheritance: darwinian}
    where: {schedule: 4:100, change_every: [10, 25]}
  - text: Over whole lifetimes, Baldwinian populations are fitter where the world changes in every generation.
    outcome: average_mean
    higher: {inheritance: darwinian}
    than: {inheritance: lamarckian}
    where: {schedule: 4:100, change_every: 1}
  # To be tested in Python, on mean adult fitness over all generations:
  # - Lamarckian adults are fitter where change is slow (10, 25).
  # - Baldwinian adults are fitter where the world changes in every generation.
  # - At that rate, Baldwinian search gains more on Lamarckian search in a cycle than in an ever new world.
