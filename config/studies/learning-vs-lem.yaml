title: Lifetime learning or learned rules, at equal evaluations
description: >-
  Both papers add learning to evolution: Todd et al. within each lifetime, and Michalski across the
  population. Here pure evolution (0:100), Baldwinian and Lamarckian hybrids and LEM search the same
  NK landscapes, each with exactly 2,000 evaluations.
seed: 3
replicates: 40 # raise this for narrower intervals

sweeps:
  - problem: {kind: nk, n: 15, k: [2, 6, 10, 14]}
    method:
      - {kind: hybrid, schedule: 0:100, budget: 2000}
      - {kind: hybrid, schedule: 4:20, inheritance: [darwinian, lamarckian], genes_examined: [1, 3], budget: 2000}
      - {kind: [duolem, lem], use_rules: [true, false], budget: 2000}

figures:
  - name: outcome
    title: Best fitness after 2,000 evaluations
    x: k
    y: best_ever
    caption: >-
      Darwinian inheritance with learning is Baldwinian. Steepest learners are left out: they spend 750
      evaluations an event, and would never get to reproduce.
  - name: advantage
    title: Advantage over pure evolution
    x: k
    y: best_ever
    colour: [method, schedule, inheritance, genes_examined, use_rules]
    versus: {schedule: 0:100}
  - name: progress
    title: Progress
    kind: curve
    x: evaluations
    panels: k
    where: {k: [2, 6, 14]}
    caption: The hybrids show the best of the present population, and LEM the best so far.

claims:
  - text: At K = 6 and 10, lem beats pure evolution.
    higher: {method: lem, use_rules: true}
    than: {schedule: 0:100}
    where: {k: [6, 10]}
