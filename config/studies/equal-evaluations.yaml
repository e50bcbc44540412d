title: Does the hybrid advantage survive equal evaluations?
description: >-
  At equal events, 4:20 with steepest learning makes 13 times as many evaluations as pure evolution.
  Here every schedule gets the same budget, and repeats until it is spent.
seed: 11
replicates: 500
sweeps:
  - problem: {kind: nk, n: 15, k: [6, 14]}
    method:
      kind: hybrid
      schedule: [0:100, 1:50, 4:20, 9:10, 100:0]
      budget: [1000, 4550, 15000, 60950]
figures:
  - name: advantage
    title: Steepest Darwinian learners against pure evolution, at equal evaluations
    x: budget
    y: best_ever
    colour: schedule
    panels: k
    versus: {schedule: 0:100}
    log_x: true
    caption: 4,550 evaluations are what 0:100 spends in 100 events, and 60,950 what 4:20 does.
claims:
  - text: At equal evaluations, 4:20 beats both pure evolution and pure learning.
    outcome: best_ever
    higher: {schedule: 4:20}
    than: {schedule: [0:100, 100:0]}
  - text: It does with 15,000 evaluations or more.
    outcome: best_ever
    higher: {schedule: 4:20}
    than: {schedule: [0:100, 100:0]}
    where: {budget: [15000, 60950]}
