title: Circuitry of an evaporator
description: >-
  The order and branching of 3 rows of 12 tubes, for the greatest capacity in watts, as in ISHED.
  The model is a small one of our own, so its capacities are not ISHED's. It needs the evaporator extra.
seed: 22
replicates: 8
sweeps:
  - problem: {kind: evaporator, air_flow: [uniform, linear, step]}
    method: {kind: [ga, duolem, lem], use_rules: [true, false], budget: 2000}
figures:
  - {name: convergence, title: "Capacity of the best circuit so far, in watts", kind: curve, panels: air_flow, log_x: true}
  - {name: advantage, title: "Capacity beyond the GA's, in watts", x: air_flow, versus: {method: ga}}
