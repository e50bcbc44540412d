title: If the amount of learning can evolve, does it settle near 4:20?
description: >-
  Todd et al. found 4 learning events a lifetime best, when a run has 100 events to share between learning and
  reproduction. Here, on their landscapes and with their mutation rate, each individual inherits its number of
  lessons, from 0 to 20, and selection charges it for each. Lessons take no generations away, so the trade-off is
  the individual's and not the run's. Populations start with 0 or with 20, and pure drift would take both to 10.
  Near 4 means within 1.5 of it, and so nearer to 4 than to the paper's 1 or 9. The set-up is ours, and the claims
  are hypotheses that were written before their conditions were run. Those without an elite, and those in a
  changing world, were added when the first six had been judged.
seed: 19
replicates: 100
sweeps:
  - problem: {kind: nk, n: 15, k: [2, 6, 14]}
    method: &model
      kind: hybrid
      schedule: 20:500
      mutation_rate: 0.5/n
      elite_share: [0.1, 0]
      initial_lessons: [0, 20]
      lesson_mutation_rate: 0.5
      lesson_cost: [0, 0.001, 0.01, 0.1]
  - problem: {kind: nk, n: 15, k: 6}
    method: {<<: *model, learning: none, lesson_cost: 0} # the control, in which lessons do nothing
  - problem: {kind: nk, n: 15, k: 6, change_unit: generations, change_every: 2, change_amount: 0.33}
    method: {<<: *model, elite_share: 0.1, lesson_cost: &costs [0.001, 0.01, 0.1]}
figures:
  - name: settling
    title: Evolved lessons from below and from above, by their cost
    kind: curve
    x: generation
    y: lessons
    colour: [elite_share, initial_lessons]
    panels: lesson_cost
    where: {k: 6, learning: climb, change_every: null}
    caption: The number has settled only where the lines from 0 and from 20 meet.
  - name: drift
    title: The control, in which lessons do nothing and cost nothing
    kind: curve
    x: generation
    y: lessons
    colour: [elite_share, initial_lessons]
    where: {learning: none}
    caption: >-
      Pure drift leads to 10. An elite passes on unchanged and wins ties, so once it holds a peak, it anchors the
      population's lessons near its own.
  - name: costs
    title: Lessons after 500 generations, by their cost
    x: lesson_cost
    y: lessons
    colour: k
    panels: [elite_share, initial_lessons]
    where: {lesson_cost: *costs, change_every: null}
    log_x: true
    caption: The world is static. Mutation alone gives some children a lesson, so the mean cannot reach 0.
  - name: changing
    title: Evolved lessons where a third of the loci change every 2 generations
    kind: curve
    x: generation
    y: lessons
    colour: initial_lessons
    panels: lesson_cost
    where: {change_every: 2}
    caption: K is 6, and the elite is the paper's tenth.
claims:
  - text: With the paper's elite, costly lessons settle, and the two starts end within 1 of each other.
    <<: &settled {outcome: lessons, equal: {initial_lessons: 0}, to: {initial_lessons: 20}, within: 1}
    where: &costly {lesson_cost: *costs, elite_share: 0.1, change_every: null}
  - text: With that elite, costly lessons settle near 4.
    <<: &near {outcome: lessons, near: 4, within: 1.5}
    where: *costly
  - text: With that elite, free lessons do not settle near 4, but above it.
    outcome: lessons
    above: 5.5
    where: {lesson_cost: 0, learning: climb, elite_share: 0.1}
  - text: With that elite, lessons that do nothing and cost nothing drift to within 2.5 of 10.
    <<: &drifts {outcome: lessons, near: 10, within: 2.5}
    where: {learning: none, elite_share: 0.1}
  - text: The dearer the lessons, the fewer evolve.
    outcome: lessons
    falls_with: lesson_cost
    note: See the steps as well as the slopes, since nearly all of the fall is from no cost to the smallest.
    where: {learning: climb, elite_share: 0.1, change_every: null}
  - text: The more rugged the landscape, the fewer evolve.
    outcome: lessons
    falls_with: k
    where: *costly
  - text: Without an elite, lessons that do nothing and cost nothing drift to within 2.5 of 10.
    <<: *drifts
    where: {learning: none, elite_share: 0}
  - text: Without an elite, free lessons end above 5.5 from either start.
    outcome: lessons
    above: 5.5
    where: {lesson_cost: 0, learning: climb, elite_share: 0}
  - text: Without an elite, costly lessons end below 2.5 from either start.
    outcome: lessons
    below: 2.5
    where: {lesson_cost: *costs, elite_share: 0}
  - text: In a changing world, the two starts end within 1 of each other.
    <<: *settled
    where: {change_every: 2}
  - text: A changing world keeps more lessons than a static one.
    outcome: lessons
    higher: {change_every: 2}
    than: {change_every: null}
    where: {k: 6, lesson_cost: *costs, elite_share: 0.1}
  - text: In a changing world, the number settles near 4.
    rule: most
    <<: *near
    where: {change_every: 2}
