title: Does the hybrid advantage hold at N = 100?
description: Dynamic programming finds the exact extremes of these landscapes, so fitness is normalised as in the paper.
seed: 13
replicates: 200
sweeps:
  - problem: {kind: nk, n: 100, k: [2, 4, 8]}
    method: {kind: hybrid, schedule: [0:100, 1:50, 4:20, 9:10, 19:5, 49:2, 100:0], inheritance: [darwinian, lamarckian]}
figures:
  - {name: schedules, title: Steepest learning at N = 100, x: schedule, colour: k, panels: inheritance}
claims:
  - text: Under Lamarckian inheritance, 9:10 beats both pure evolution and pure learning.
    higher: {schedule: 9:10, inheritance: lamarckian}
    than: {schedule: [0:100, 100:0]}
  - text: Under Darwinian inheritance, 4:20 beats both.
    higher: {schedule: 4:20, inheritance: darwinian}
    than: {schedule: [0:100, 100:0]}
