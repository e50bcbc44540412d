# A model of your own. The functions are in model.py, beside this file.
title: Do longer jumps help a learner out of traps?
seed: 1
replicates: 200
sweeps:
  - problem: {kind: custom, n: 40, fitness: model.py:trap, block: [4, 5], best_possible: 40}
    method:
      kind: hybrid
      schedule: 4:100
      inheritance: lamarckian
      learning: model.py:jump
      distance: 1..5
      selection: model.py:boltzmann
      record: model.py:ones
figures:
  - {name: jumps, title: The last adults' best fitness, x: distance, y: best_adult, colour: block}
  - {name: ones, title: The share of ones in adults, kind: curve, x: generation, y: ones, colour: distance}
