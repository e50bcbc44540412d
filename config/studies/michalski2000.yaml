title: The Learnable Evolution Model against a genetic algorithm
description: >-
  Michalski (2000) reports that LEM frequently needs two or more orders of magnitude fewer evaluations
  than Darwinian algorithms, on functions of 4 to 180 variables. unilem and duolem follow the paper, and lem
  is our improved method. A run is solved, and stops, at 1% of the error of the best of 100 random points.
seed: 2000
replicates: 6 # raise this for narrower intervals

sweeps:
  - problem: &functions
      kind: [sphere, rosenbrock, rastrigin]
      n: 4
      shifted: [true, false]
      stop_when_solved: true
    method: {kind: [ga, unilem, duolem], budget: 8000}
  - problem: {<<: *functions, n: 20}
    method: {kind: [ga, unilem, duolem], budget: 12000}
  - problem: {<<: *functions, n: 60}
    method: {kind: [ga, unilem, duolem], budget: 25000}
  - problem: {<<: *functions, n: 180}
    method: {kind: [ga, unilem, duolem], budget: 50000}
  # lem starts at the middle of the space, which is the unshifted optimum or near it.
  - problem: {<<: *functions, shifted: true}
    method: &lem {kind: lem, use_rules: [true, false], budget: 8000}
  - problem: {<<: *functions, shifted: true, n: 20}
    method: {<<: *lem, budget: 12000}
  - problem: {<<: *functions, shifted: true, n: 60}
    method: {<<: *lem, budget: 25000}
  - problem: {<<: *functions, shifted: true, n: 180}
    method: {<<: *lem, budget: 50000}

figures:
  - name: convergence
    title: Convergence, shifted optima
    kind: curve
    panels: [problem, n]
    where: {shifted: true}
    log_x: true
    log_y: true
    caption: A run stops once it is solved.
  - name: convergence-unshifted
    title: Convergence, unshifted optima
    kind: curve
    panels: [problem, n]
    where: {shifted: false}
    log_x: true
    log_y: true
    caption: lem is left out, since its first design, the middle of the space, is at or near the optimum.
  - function: michalski2000_figures.py:speed_up

claims:
  - &claim
    text: LEM as the paper describes it frequently needs a hundred times fewer evaluations than a GA, with shifted optima.
    tests: michalski2000.py:faithful
    where: {shifted: true}
    rule: michalski2000.py:frequently
    optional: true
    note: >-
      The speed-up is the GA's evaluations to the target over LEM's, as a geometric mean over paired runs. The GA
      has the same problem and target, and the same budget or else its largest; a method with no such GA is left
      out. A run that misses the target counts as its budget, which makes the speed-up a bound; where both methods
      miss, it is unknown. We read the paper's "frequently" as a quarter of the other cases. These functions are
      close to bowls or to sums of one-variable terms, which suits lem's fitted model; its no-rules control shows
      what the rules add. The GA is a strong one, which the paper's may not have been.
  - <<: *claim
    text: Our improved lem frequently needs a hundred times fewer evaluations than a GA, with shifted optima.
    tests: michalski2000.py:improved
  - <<: *claim
    text: LEM as the paper describes it frequently needs a hundred times fewer evaluations than a GA, with unshifted optima.
    where: {shifted: false}
