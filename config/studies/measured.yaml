title: Does the hybrid advantage hold on a landscape from a table?
description: The table here is made up, and small, so the populations are small too. Put your own measurements in its place.
seed: 15
replicates: 2000
sweeps:
  - problem: {kind: file, path: data/made-up-landscape.csv}
    method: {kind: hybrid, schedule: [0:100, 1:50, 4:20, 9:10, 19:5, 100:0], inheritance: [darwinian, lamarckian], population_size: [4, 10]}
figures:
  - {name: schedules, title: Runs that find the optimum of a made-up landscape, x: schedule, y: found_optimum, colour: inheritance, panels: population_size}
claims:
  - text: 4:20 finds the optimum more often than pure evolution or pure learning.
    outcome: found_optimum
    higher: {schedule: 4:20}
    than: {schedule: [0:100, 100:0]}
