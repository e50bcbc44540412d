title: Does the hybrid advantage hold at N = 100?
description: Dynamic programming finds the exact extremes of these landscapes, so fitness is normalised as in the paper.
seed: 13
replicates: 200
sweeps:
  - problem: {kind: nk, n: 100, k: [2, 4, 8]}
    method: {kind: hybrid, schedule: [0:100, 1:50, 4:20, 9:10, 19:5, 49:2, 100:0], inheritance: [darwinian, lamarckian]}
figures:
  - {name: schedules, title: Steepest learning at N = 100, x: schedule, colour: k, panels: inheritance}
