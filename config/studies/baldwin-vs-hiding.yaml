title: Does learning speed up genetic evolution, or slow it down?
description: >-
  Innate fitness is that of the genotypes, before learning. The Baldwin effect is a faster rise in it than
  without learning, and the hiding effect a slower one. Each Darwinian population that learns (4:R) is
  compared with one that does not (0:R) after as many generations, on the same landscapes and from the same
  start. Learning is free, or costs time (selection sees mean fitness over the lifetime), or costs fitness for each
  step. The set-up is ours, and the claims are hypotheses that were written before their conditions were run.
seed: 16
replicates: 500
sweeps:
  - problem: &landscapes
      - {kind: nk, n: 15, k: [0, 2, 6, 14]}
      - {kind: needle, n: 15, normalise: true} # 1 on the needle and 0 elsewhere, so that costs mean the same
    method:
      - {kind: hybrid, schedule: [0:20, 0:100]}
      - {kind: hybrid, schedule: [4:20, 4:100], learning_cost: [0, 0.01, 0.1]}
      - {kind: hybrid, schedule: [4:20, 4:100], selection_on: lifetime}
  - problem: *landscapes # An elite keeps its places against equals, and free learners often tie.
    method:
      - {kind: hybrid, elite_share: 0, schedule: 0:100}
      - {kind: hybrid, elite_share: 0, schedule: 4:100, learning_cost: [0, 0.1]}
figures:
  - &curves
    name: innate
    title: Innate fitness with free, costly and no learning
    kind: curve
    x: generation
    y: innate
    colour: [schedule, learning_cost, selection_on]
    panels: [problem, k]
    where: {schedule: [0:100, 4:100], elite_share: 0.1}
    labels:
      <<: &without_elite
        No learning: {schedule: 0:100}
        Free learning: {schedule: 4:100, learning_cost: 0, selection_on: adult}
        A cost of 0.1 a step: {learning_cost: 0.1}
      A cost of 0.01 a step: {learning_cost: 0.01}
      Selection on lifetime fitness: {selection_on: lifetime}
      Needle: {problem: needle}
    caption: >-
      A line above that of no learning is a Baldwin effect, and one below it a hiding effect. The lines of costly
      learning nearly coincide, and on the needle they do. There, innate fitness is the share that is born on the needle.
  - <<: *curves
    name: adults
    title: Adult fitness with free, costly and no learning
    y: mean
    caption: Recorded fitness is before any cost, which affects selection alone.
  - <<: *curves
    name: no-elite
    title: Innate fitness without an elite
    panels: k
    where: {elite_share: 0, k: [0, 2, 6]}
    labels: *without_elite
    caption: >-
      Without an elite, no genotype is safe from crossover and mutation. At K = 14 and on the needle, which are left
      out, innate fitness then stays at about that of random genotypes.
claims:
  - text: On NK landscapes, free learning has a hiding effect after 20 generations.
    outcome: innate_final
    lower: {schedule: 4:20, learning_cost: 0, selection_on: adult}
    than: {schedule: 0:20}
    where: {problem: nk}
  - text: It still has one after 100 generations.
    outcome: innate_final
    lower: &free {schedule: 4:100, learning_cost: 0, selection_on: adult}
    than: {schedule: 0:100}
    where: {problem: nk, elite_share: 0.1}
  - text: On the needle, learning gives a Baldwin effect after 100 generations, whether free or costly.
    outcome: innate_final
    higher: {schedule: 4:100}
    than: {schedule: 0:100}
    where: {problem: needle, elite_share: 0.1}
  - text: A cost for each step raises innate fitness above that of free learners.
    outcome: innate_final
    higher: {learning_cost: [0.01, 0.1]}
    than: {learning_cost: 0}
    where: {schedule: 4:100, selection_on: adult, elite_share: 0.1}
  - text: So does a cost in time.
    outcome: innate_final
    higher: {selection_on: lifetime}
    than: {selection_on: adult}
    where: {schedule: 4:100, learning_cost: 0, elite_share: 0.1}
  - text: On rugged landscapes, costly learning gives a Baldwin effect after 100 generations.
    outcome: innate_final
    higher: {schedule: 4:100, learning_cost: 0.1}
    than: {schedule: 0:100}
    where: {k: [6, 14], elite_share: 0.1}
  - text: On the smooth landscape, costly learning comes within 0.02 of none.
    outcome: innate_final
    equal: {schedule: 4:100, learning_cost: 0.1}
    to: {schedule: 0:100}
    within: 0.02
    where: {k: 0, elite_share: 0.1}
  - text: Without an elite, free learning still has a hiding effect on NK landscapes.
    outcome: innate_final
    lower: *free
    than: {schedule: 0:100}
    where: {problem: nk, elite_share: 0}
  - text: Without an elite, costly learning still gives a Baldwin effect on rugged landscapes.
    outcome: innate_final
    higher: {schedule: 4:100, learning_cost: 0.1}
    than: {schedule: 0:100}
    where: {k: [6, 14], elite_share: 0}
  - text: Without an elite, learning still gives a Baldwin effect on the needle.
    outcome: innate_final
    higher: {schedule: 4:100}
    than: {schedule: 0:100}
    where: {problem: needle, elite_share: 0}
