title: Does imitation do what Lamarckian inheritance does?
description: >-
  Both pass on what was learned. Lamarckian inheritance passes it from parent to child. Imitation passes it within a generation:
  newborns imitate one another, not their parents. An imitator takes the phenotype of the fittest of 3 others, or of
  all, if that is fitter than its own, and otherwise learns alone. Looking costs no evaluation. The schedule is 4:20. The set-up is ours, and
  the claims are hypotheses that were written before their conditions were run. Those with a budget were added last.
seed: 20
replicates: 500
sweeps:
  - problem: &landscapes {kind: nk, n: 15, k: [2, 6, 14]}
    method: &model
      kind: hybrid
      schedule: 4:20
      genes_examined: [stochastic, steepest]
      inheritance: [darwinian, lamarckian]
      imitation: [none, best]
      sample: [3, all]
      measures: true
      traces: true
  - problem: *landscapes # Imitators evaluate less, so here all get what 4:20 spends without imitation.
    method:
      - {<<: *model, genes_examined: stochastic, budget: 4950, measures: false, traces: false}
      - {<<: *model, genes_examined: steepest, budget: 60950, measures: false, traces: false}
figures:
  - &curves
    name: adults
    title: Adult fitness under imitation, Lamarckian inheritance, both and neither
    kind: curve
    x: generation
    y: mean
    colour: &treatments [inheritance, imitation, sample]
    panels: [genes_examined, k]
    where: &generations {budget: null}
    labels: &names
      Neither: {inheritance: darwinian, imitation: none}
      Imitating the best of 3: {inheritance: darwinian, sample: 3}
      Imitating the best of all: {inheritance: darwinian, imitation: best, sample: all}
      Lamarckian inheritance: {inheritance: lamarckian, imitation: none}
      Both, with the best of 3: {inheritance: lamarckian, sample: 3}
      Both, with the best of all: {inheritance: lamarckian, imitation: best, sample: all}
    caption: Learners examine 1 gene above (stochastic) and all 15 below (steepest).
  - <<: *curves
    name: best-adults
    title: The best adult under imitation, Lamarckian inheritance, both and neither
    y: best
    caption: Copying the best raises the mean by itself. The best adult shows whether the search has improved too.
  - <<: *curves
    name: innate
    title: Innate fitness under imitation, Lamarckian inheritance, both and neither
    y: innate
    caption: The fitness of the genotypes, before learning.
  - <<: *curves
    name: diversity
    title: Genetic diversity under imitation, Lamarckian inheritance, both and neither
    y: diversity
    caption: The mean number of loci at which two genotypes differ. For random genotypes it is 7.5.
  - name: equal-evaluations
    title: The best fitness ever, at equal evaluations
    x: k
    y: best_ever
    colour: *treatments
    labels: *names
    panels: [genes_examined, budget]
    where: {budget: &budgets [4950, 60950]}
    caption: A turn spent copying costs no evaluation, so imitators get more generations from the same budget.
claims:
  - text: Lamarckian inheritance raises mean adult fitness.
    tests: imitation_vs_lamarck.py:lamarck_raises_fitness
    where: *generations
    note: &lamarck In generation 20, Lamarckian inheritance alone less neither.
  - text: So does imitation.
    tests: imitation_vs_lamarck.py:imitation_raises_fitness
    where: *generations
    note: &imitation In generation 20, imitation alone less neither.
  - text: They raise it equally, to within 0.05.
    rule: most
    tests: imitation_vs_lamarck.py:they_are_level
    where: *generations
    note: In generation 20, imitation alone less Lamarckian inheritance alone.
  - text: They are substitutes, in that imitation adds less to it under Lamarckian inheritance.
    rule: most
    tests: imitation_vs_lamarck.py:they_are_substitutes
    where: *generations
    note: In generation 20, what imitation adds under Lamarckian inheritance less what it adds under Darwinian.
  - text: Lamarckian inheritance raises innate fitness.
    outcome: innate_final
    higher: {inheritance: lamarckian, imitation: none}
    than: &neither {inheritance: darwinian, imitation: none}
    where: *generations
  - text: Imitation lowers innate fitness.
    outcome: innate_final
    lower: {inheritance: darwinian, imitation: best}
    than: *neither
    where: *generations
  - text: Lamarckian inheritance lowers genetic diversity.
    tests: imitation_vs_lamarck.py:lamarck_lowers_diversity
    where: *generations
    note: *lamarck
  - text: Imitation raises genetic diversity.
    tests: imitation_vs_lamarck.py:imitation_raises_diversity
    where: *generations
    note: *imitation
  - text: At equal evaluations, imitation lowers the best fitness ever, under either inheritance.
    outcome: best_ever
    lower: {imitation: best}
    than: {imitation: none}
    where: {budget: *budgets}
