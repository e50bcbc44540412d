title: Interaction between evolution and learning in NK fitness landscapes
description: >-
  A reproduction of Todd, Candadai and Izquierdo (2020). The paper says that a locus flips with
  probability 1/N, but the program that drew its figures redraws a locus with that probability, which
  flips it half as often. This study follows the program; todd2020-as-written follows the text.
seed: 2020
replicates: 5000

sweeps:
  - problem: {kind: nk, n: 15, k: 0..14}
    method: &model
      kind: hybrid
      schedule: [0:100, 1:50, 4:20, 9:10, 19:5, 49:2, 100:0]
      inheritance: [darwinian, lamarckian]
      genes_examined: [stochastic, steepest]
      population_size: 50
      mutation_rate: 0.5/n
  - problem: {kind: nk, n: 15, k: 6}
    method: {<<: *model, genes_examined: 1..15}

figures:
  - name: figure1
    title: Figure 1. Learning and evolution over time
    kind: curve
    colour: schedule
    where: {k: 6, inheritance: darwinian, genes_examined: steepest, schedule: [0:100, 9:10, 100:0]}
    caption: Each Darwinian reproduction discards what was learned, so the hybrid dips and recovers.
  - name: figure2
    title: Figure 2. Performance across task difficulty
    x: schedule
    colour: k
    where: {inheritance: darwinian, genes_examined: steepest}
    caption: Peak best fitness is the highest point of the mean curve of the population's best.
  - name: figure3a
    title: Figure 3A. Lamarckian inheritance over time
    kind: curve
    colour: schedule
    where: {k: 6, inheritance: lamarckian, genes_examined: steepest}
  - name: figure3b
    title: Figure 3B. Lamarckian inheritance across task difficulty
    x: schedule
    colour: k
    where: {inheritance: lamarckian, genes_examined: steepest}
  - name: figure4a
    title: Figure 4A. Stochastic learning, Darwinian inheritance
    x: schedule
    colour: k
    where: {inheritance: darwinian, genes_examined: stochastic}
  - name: figure4b
    title: Figure 4B. Stochastic learning, Lamarckian inheritance
    x: schedule
    colour: k
    where: {inheritance: lamarckian, genes_examined: stochastic}
  - name: figure5a
    title: Figure 5A. From stochastic to steepest, Darwinian inheritance
    x: schedule
    colour: genes_examined
    where: {k: 6, inheritance: darwinian}
  - name: figure5b
    title: Figure 5B. From stochastic to steepest, Lamarckian inheritance
    x: schedule
    colour: genes_examined
    where: {k: 6, inheritance: lamarckian}

# Each test is a difference in best_adult, the value of one run whose mean the paper plots. K = 0 is left out.
claims:
  - &claim
    text: Hybrids beat both pure learning and pure evolution.
    tests: todd2020.py:hybrids_win
    note: "Steepest learning: 4:20 less the better extreme."
    where: {problem: nk, learning: climb}
    outcome: best_adult
    rule: most
    optional: true
  - <<: *claim
    text: The gap between hybrids and extremes grows with K.
    tests: todd2020.py:gap_grows
    note: Darwinian, steepest. The gap is 4:20 less the mean of the two extremes.
  - <<: *claim
    text: 4:20 is the best schedule whatever K is.
    tests: todd2020.py:favourite_is_best
    note: "Darwinian, steepest: 4:20 less its best rival."
    rule: strict
  - <<: *claim
    text: Darwinian and Lamarckian inheritance do about equally well.
    tests: todd2020.py:inheritances_are_level
    note: >-
      Steepest learning: the best Lamarckian hybrid less the best Darwinian one. We take a difference within
      0.05 as about equal.
  - <<: *claim
    text: With stochastic learning, hybrids win under Lamarckian inheritance.
    tests: todd2020.py:stochastic_lamarckian
    note: The best hybrid less the better extreme.
  - <<: *claim
    text: With stochastic learning, hybrids win at no K under Darwinian inheritance.
    tests: todd2020.py:stochastic_darwinian
    note: The best hybrid less the better extreme.
    rule: strict
  - <<: *claim
    text: The inverted U grows with the genes examined.
    tests: todd2020.py:inverted_u_grows
    note: K = 6. The height of the U is 4:20 less the mean of the two extremes.
