title: Baldwinian or Lamarckian search on deceptive traps?
description: >-
  In each trap of 4 loci, the slope leads away from the target. Baldwinian search (Darwinian inheritance) lets
  learning guide selection; Lamarckian search also passes on what was learned, mistakes included. On one schedule the two have equal
  generations and equal evaluations. Evolution alone is given first as many generations, and then as many evaluations. Two-point
  crossover keeps a trap together only if its loci are adjacent. Fitness is 1 at the target, and 0.75 where every
  trap has deceived. The set-up is ours, and the claims are hypotheses that were written before it was run.
seed: 17
replicates: 100
sweeps:
  - problem: {kind: trap, n: [40, 80], trap_layout: [adjacent, scattered], normalise: true}
    method:
      - &search {kind: hybrid, crossover: two_point, schedule: [0:50, 1:50, 4:50, 16:50], inheritance: [darwinian, lamarckian]}
      - {<<: *search, budget: 200000}
figures:
  - {name: generations, x: schedule, y: best_ever, colour: inheritance, panels: [n, trap_layout], where: {budget: null}}
  - {name: evaluations, x: schedule, y: best_ever, colour: inheritance, panels: [n, trap_layout], where: {budget: 200000}}
claims:
  - text: After 50 generations, Baldwinian search is ahead of Lamarckian search, which inherits the deception.
    outcome: best_ever
    higher: {inheritance: darwinian}
    than: {inheritance: lamarckian}
    where: {budget: null, schedule: &learners [1:50, 4:50, 16:50]}
  - text: After 200,000 evaluations it is ahead too.
    outcome: best_ever
    higher: {inheritance: darwinian}
    than: {inheritance: lamarckian}
    where: {budget: 200000, schedule: *learners}
  - text: Every search does better where crossover keeps traps together.
    outcome: best_ever
    higher: {trap_layout: adjacent}
    than: {trap_layout: scattered}
  - text: At equal generations, Baldwinian search beats evolution alone.
    outcome: best_ever
    higher: {schedule: *learners, inheritance: darwinian}
    than: {schedule: 0:50}
    where: {budget: null}
  - text: At equal evaluations, evolution alone beats both kinds of search.
    outcome: best_ever
    higher: {schedule: 0:50}
    than: {schedule: *learners}
    where: {budget: 200000}
