title: Digital filters
description: >-
  Two problems after Michalski's first application of LEM, with equations of our own: recovering a
  nonlinear recursive filter from noisy data, and designing a stable IIR filter to a specification.
seed: 21
replicates: 30
sweeps:
  - problem: {kind: filter_identification}
    method: {kind: [ga, duolem, lem], use_rules: [true, false], budget: 3000}
  - problem: {kind: filter_design}
    method: {kind: [ga, duolem, lem], use_rules: [true, false], budget: 6000}
figures:
  - {name: convergence, title: Error of the best filter so far, kind: curve, panels: problem, log_y: true}
