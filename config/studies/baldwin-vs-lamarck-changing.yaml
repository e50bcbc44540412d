title: Baldwinian or Lamarckian search in a changing world?
description: >-
  Every few generations, a third or all of the loci of an NK landscape get new contributions. The world is new each time, or
  alternates between two environments. Baldwinian search (Darwinian inheritance) and Lamarckian search have equal generations and equal
  evaluations, and meet the same changes. An average over all events charges Baldwinian learners for their youth, so the
  claims are also judged on adults alone. The set-up is ours, and all claims but the last
  are hypotheses that were written before it was run.
seed: 18
replicates: 200
sweeps:
  - problem:
      kind: nk
      n: 15
      k: 4
      change_unit: generations
      change_every: [1, 2, 5, 10, 25]
      change_amount: [0.33, 1]
      environments: [null, 2]
    method:
      - {kind: hybrid, schedule: 4:100, inheritance: [darwinian, lamarckian], traces: true}
      - {kind: hybrid, schedule: 0:100}
figures:
  - name: lifetimes
    title: Fitness over whole lifetimes, by the generations between changes
    x: change_every
    y: average_mean
    colour: [schedule, inheritance]
    panels: [environments, change_amount]
    log_x: true
    caption: >-
      Above, each environment is new; below, two alternate. A third of the loci change on the left, and all on
      the right. Darwinian inheritance with learning is Baldwinian, and 0:100 is evolution alone.
  - &curves
    name: adults
    title: Mean adult fitness, where two unrelated environments alternate
    kind: curve
    x: generation
    y: mean
    colour: [schedule, inheritance]
    panels: change_every
    where: {environments: 2, change_amount: 1, change_every: [1, 5, 25]}
    caption: Each panel's heading gives the generations between changes.
  - <<: *curves
    name: best-adults
    title: The best adult, where two unrelated environments alternate
    y: best
    where: {schedule: 4:100, environments: 2, change_amount: 1, change_every: [1, 5, 25]}
claims:
  - text: Over whole lifetimes, Lamarckian populations are fitter where change is slow.
    outcome: average_mean
    higher: {inheritance: lamarckian}
    than: {inheritance: darwinian}
    where: {schedule: 4:100, change_every: [10, 25]}
  - text: Over whole lifetimes, Baldwinian populations are fitter where the world changes in every generation.
    rule: most
    outcome: average_mean
    higher: {inheritance: darwinian}
    than: {inheritance: lamarckian}
    where: {schedule: 4:100, change_every: 1}
  - text: Lamarckian adults are fitter where change is slow.
    tests: baldwin_vs_lamarck_changing.py:lamarck_has_fitter_adults
    where: {schedule: 4:100, change_every: [10, 25]}
    note: &adults Mean adult fitness, averaged over all generations.
  - text: Baldwinian adults are fitter where the world changes in every generation.
    rule: most
    tests: baldwin_vs_lamarck_changing.py:baldwin_has_fitter_adults
    where: {schedule: 4:100, change_every: 1}
    note: *adults
  - text: At that rate, a cycle favours Baldwinian adults more than an ever new world does.
    tests: baldwin_vs_lamarck_changing.py:cycles_favour_baldwin
    where: {schedule: 4:100, change_every: 1}
    note: The Baldwinian lead in mean adult fitness, averaged over all generations.
  - text: The best Baldwinian adult is fitter than the best Lamarckian one at every rate of change.
    tests: baldwin_vs_lamarck_changing.py:baldwin_has_the_best_adult
    where: {schedule: 4:100}
    note: Averaged over all generations. This claim describes the results, and did not predict them.
