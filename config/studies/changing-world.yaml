title: Does the hybrid advantage hold in a changing world?
description: Every 20 events, a share of the loci get new contributions. The outcome is the best fitness, averaged over all events.
seed: 14
replicates: 500
sweeps:
  - problem: {kind: nk, n: 15, k: 6, change_every: 20, change_amount: [0.07, 0.33, 1]}
    method: {kind: hybrid, schedule: [0:100, 1:50, 4:20, 9:10, 19:5, 100:0], inheritance: [darwinian, lamarckian]}
figures:
  - {name: schedules, title: Best fitness over five environments, x: schedule, colour: change_amount, panels: inheritance}
  - {name: curves, title: Recovery after each change, kind: curve, where: {change_amount: 0.33, inheritance: lamarckian, schedule: [0:100, 4:20, 100:0]}}
claims:
  - text: Darwinian hybrids beat pure learning.
    higher: {schedule: [1:50, 4:20, 9:10, 19:5], inheritance: darwinian}
    than: {schedule: 100:0}
  - text: Lamarckian 19:5 beats pure learning.
    higher: {schedule: 19:5, inheritance: lamarckian}
    than: {schedule: 100:0}
