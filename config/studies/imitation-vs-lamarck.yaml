title: Does imitation do what Lamarckian inheritance does?
description: >-
  Both pass on what was learned. Lamarckian inheritance passes it from parent to child. Imitation passes it within a generation:
  newborns imitate one another, not their parents. An imitator takes the phenotype of the fittest of 3 others, or of
  all, if that is fitter than its own, and otherwise learns alone. Looking costs no evaluation. The schedule is 4:20. The set-up is ours, and
  the claims are hypotheses that were written before it was run.
seed: 20
replicates: 500
sweeps:
  - problem: {kind: nk, n: 15, k: [2, 6, 14]}
    method:
      kind: hybrid
      schedule: 4:20
      genes_examined: [stochastic, steepest]
      inheritance: [darwinian, lamarckian]
      imitation: [none, best]
      sample: [3, all]
      measures: true
      traces: true
figures:
  - {name: adults, x: k, y: mean_adult, colour: [inheritance, imitation, sample], panels: genes_examined}
  - {name: innate, x: k, y: innate_final, colour: [inheritance, imitation, sample], panels: genes_examined}
  - {name: diversity, kind: curve, x: generation, y: diversity, colour: [inheritance, imitation, sample], panels: [genes_examined, k]}
claims:
  - text: Lamarckian inheritance raises mean adult fitness.
    outcome: mean_adult
    higher: &lamarck {inheritance: lamarckian, imitation: none}
    than: &neither {inheritance: darwinian, imitation: none}
  - text: So does imitation.
    outcome: mean_adult
    higher: &imitation {inheritance: darwinian, imitation: best}
    than: *neither
  - text: They raise it equally, to within 0.05.
    outcome: mean_adult
    equal: *imitation
    to: *lamarck
    within: 0.05
  - text: Lamarckian inheritance raises innate fitness.
    outcome: innate_final
    higher: *lamarck
    than: *neither
  - text: Imitation lowers innate fitness, since it hides poor genotypes from selection.
    outcome: innate_final
    lower: *imitation
    than: *neither
  # To be tested in Python:
  # - Lamarckian inheritance lowers genetic diversity, and imitation raises it.
  # - They are substitutes: imitation adds less mean adult fitness under Lamarckian inheritance.
