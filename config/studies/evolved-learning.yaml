title: If the amount of learning can evolve, does it settle near 4:20?
description: >-
  Todd et al. found 4 learning events a lifetime best, when a run has 100 events to share between learning and
  reproduction. Here, on their landscapes and with their mutation rate, each individual inherits its number of lessons, from 0 to 20,
  and selection charges it for each. Lessons take no generations away, so the trade-off is the individual's and not the run's.
  Populations start with 0 or with 20. Without selection the mean drifts to 10, as the control that cannot learn shows. Near 4 means within 1.5 of it, and so
  nearer to 4 than to the paper's 1 or 9. The set-up is ours, and the claims are hypotheses that were written before it was run.
seed: 19
replicates: 50
sweeps:
  - problem: {kind: nk, n: 15, k: [2, 6, 14]}
    method: &model
      kind: hybrid
      schedule: 20:500
      mutation_rate: 0.5/n
      initial_lessons: [0, 20]
      lesson_mutation_rate: 0.5
      lesson_cost: [0, 0.001, 0.01, 0.1]
  - problem: {kind: nk, n: 15, k: 6}
    method: {<<: *model, learning: none, lesson_cost: 0}
figures:
  - {name: settling, kind: curve, x: generation, y: lessons, colour: initial_lessons, panels: [learning, lesson_cost], where: {k: 6}}
claims:
  - text: Where lessons have a cost, their number has settled, and the two starts end within 1 of each other.
    outcome: lessons
    equal: {initial_lessons: 0}
    to: {initial_lessons: 20}
    within: 1
    where: {lesson_cost: &costs [0.001, 0.01, 0.1]}
  - text: Where lessons have a cost, their number settles near 4.
    outcome: lessons
    near: 4
    within: 1.5
    where: {lesson_cost: *costs}
  - text: Free lessons do not settle near 4, but above it.
    outcome: lessons
    above: 5.5
    where: {lesson_cost: 0, learning: climb}
  - text: Lessons that do nothing and cost nothing drift to within 2.5 of 10.
    outcome: lessons
    near: 10
    within: 2.5
    where: {learning: none}
  - text: The dearer the lessons, the fewer evolve.
    outcome: lessons
    falls_with: lesson_cost
    where: {learning: climb}
  - text: The more rugged the landscape, the fewer evolve, since climbs are shorter.
    outcome: lessons
    falls_with: k
    where: {lesson_cost: *costs}
