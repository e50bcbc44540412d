title: Baldwinian or Lamarckian search on deceptive traps?
description: >-
  In each trap of 4 loci, the slope leads away from the target. Baldwinian search (Darwinian inheritance) lets
  learning guide selection; Lamarckian search also passes on what was learned, mistakes included. On one schedule the two have equal
  generations and equal evaluations. Evolution alone is given first as many generations, and then as many evaluations. Two-point
  crossover keeps a trap together only if its loci are adjacent. Fitness is 1 at the target, and 0.75 where every
  trap has deceived. The set-up is ours, and the claims are hypotheses that were written before it was run.
seed: 17
replicates: 500
sweeps:
  - problem: {kind: trap, n: [40, 80], trap_layout: [adjacent, scattered], normalise: true}
    method:
      - &search {kind: hybrid, crossover: two_point, schedule: [0:50, 1:50, 4:50, 16:50], inheritance: [darwinian, lamarckian]}
      - {<<: *search, budget: 200000}
figures:
  - &profile
    name: generations
    title: Baldwinian and Lamarckian search on traps, after 50 generations
    x: schedule
    y: best_ever
    colour: inheritance
    panels: [n, trap_layout]
    where: {budget: null}
    caption: >-
      Darwinian inheritance with learning is Baldwinian. A learning event costs N evaluations for each
      individual, so longer lifetimes spend far more.
  - <<: *profile
    name: optimum
    title: Runs that solve every trap within 50 generations
    y: found_optimum
    caption: The same runs, judged by whether they ever held the target.
  - <<: *profile
    name: evaluations
    title: Baldwinian and Lamarckian search on traps, after 200,000 evaluations
    where: {budget: 200000}
    caption: >-
      Each schedule repeats until the budget is spent. That is over 4,000 generations of 0:50, but at N = 80 only
      3 of 16:50.
  - name: progress
    title: The best adult of each generation, with 16 learning events a lifetime
    kind: curve
    x: generation
    colour: inheritance
    panels: [n, trap_layout]
    where: {budget: null, schedule: 16:50}
    caption: In each generation, the two have spent the same number of evaluations.
claims:
  - text: After 50 generations, Baldwinian search is ahead of Lamarckian search.
    rule: most
    outcome: best_ever
    higher: {inheritance: darwinian}
    than: {inheritance: lamarckian}
    where: {budget: null, schedule: &learners [1:50, 4:50, 16:50]}
  - text: After 200,000 evaluations it is ahead too.
    rule: most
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
    rule: most
    outcome: best_ever
    higher: {schedule: 0:50}
    than: {schedule: *learners}
    where: {budget: 200000}
