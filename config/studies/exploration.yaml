title: Does the hybrid advantage come from balancing exploration and exploitation?
description: >-
  Todd et al. guess that it does. If so, the advantage should shrink when pure learning is allowed to
  explore, by taking worse steps, or when pure evolution explores more, by mutating more.
seed: 12
replicates: 1000
sweeps:
  - problem: &landscape {kind: nk, n: 15, k: 10}
    method: {kind: hybrid, schedule: [0:100, 4:20, 100:0], measures: true}
  - problem: *landscape
    method: {kind: hybrid, schedule: 100:0, genes_examined: [5, steepest], accept_worse: [0, 0.03, 0.1, 0.3, 1]}
  - problem: *landscape
    method: {kind: hybrid, schedule: 0:100, mutation_rate: [0.5/n, 2/n, 4/n, 0.5]}
  - problem: *landscape
    method: {kind: hybrid, schedule: 0:20} # the generations of 4:20, without its learning
figures:
  - {name: exploring, title: Exploring updates, kind: curve, y: exploring, where: {measures: true}}
  - {name: exploiting, title: Exploiting updates, kind: curve, y: exploiting, where: {measures: true}}
  - name: baldwin
    title: Innate fitness after 20 generations, with and without learning
    x: schedule
    y: mean_final
    where: {schedule: [0:20, 4:20]}
  - name: exploring-learners
    title: Pure learning that takes worse steps, against the hybrid
    x: accept_worse
    y: best_ever
    colour: genes_examined
    where: {schedule: 100:0, measures: false}
    versus: {schedule: 4:20}
  - name: exploring-evolution
    title: Pure evolution that mutates more, against the hybrid
    x: mutation_rate
    y: best_ever
    where: {schedule: 0:100}
    versus: {schedule: 4:20}
    log_x: true
claims:
  - text: Learners that examine 5 genes and always take the best come within 0.02 of the hybrid.
    outcome: best_ever
    equal: {schedule: 100:0, genes_examined: 5, accept_worse: 1}
    to: {schedule: 4:20}
    within: 0.02
  - text: Pure evolution that mutates less or more still falls short of the hybrid.
    outcome: best_ever
    lower: {schedule: 0:100, mutation_rate: [0.5/n, 2/n, 4/n, 0.5]}
    than: {schedule: 4:20, mutation_rate: 1/n}
  - text: After 20 generations, innate fitness is lower with learning than without.
    outcome: innate_final
    lower: {schedule: 4:20}
    than: {schedule: 0:20}
