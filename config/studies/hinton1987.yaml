title: How learning can guide evolution (Hinton and Nowlan, 1987)
description: >-
  Of a million genotypes, one is fit. An allele is correct, incorrect or undecided, and an individual has 1,000 guesses
  at its undecided ones. The sooner it is right, the more children it has, but they inherit none of its guesses. The
  first condition is that of Stojić's replication (ReScience, 2017), whose account of the original the claims follow.
seed: 1987
replicates: 400
sweeps:
  - problem: &needle {kind: needle, n: 20}
    method: &learners
      <<: &evolution
        kind: hybrid
        schedule: [1:1000, 1:50] # the original stops at 50 generations
        population_size: 1000
        selection: proportional
        selfing: false
        crossover: one_point
        cut_at_ends: true
        mutation_rate: 0
        elite_share: 0
      learning: guess
      guesses: 999 # birth is the first of the 1,000
      plastic_share: 0.5
      selection_on: lifetime
  # The control has no undecided alleles. Mutation is added since drift alone would use up its variety.
  - problem: *needle
    method: {<<: *evolution, learning: none, plastic_share: 0, mutation_rate: [0, 0.001], plasticity_mutation_rate: 0}
  - problem: *needle
    method:
      - {<<: *learners, schedule: 1:0} # one lifetime: as many evaluations as the control makes in all
      - {<<: *learners, schedule: 1:1000, population_size: [50, 100, 200, 500]}
      - {<<: *learners, mutation_rate: [0.001, 0.01]}
figures:
  - name: alleles
    title: Learning guides evolution
    caption: The experiment of Hinton and Nowlan's Figure 2. Their one run kept about 0.46 undecided at generation 50.
    kind: curve
    x: generation
    y: &shares [correct, incorrect, undecided]
    where: &original {schedule: 1:50, learning: guess, mutation_rate: 0}
  - name: alleles-1000
    title: The undecided alleles keep falling
    caption: The same experiment, for 1,000 generations. The fewer guesses an individual needs, the less it gains from one more correct allele.
    kind: curve
    x: generation
    y: *shares
    log_x: true
    where: {schedule: 1:1000, learning: guess, population_size: 1000, mutation_rate: 0}
  - name: control
    title: The needle with and without learning
    caption: >-
      The needle has the fitness 20, and all else has 1. Without learning some populations come on it by chance and
      keep it, and the rest stay at 1. Mutation is 0.001 a locus. A generation of learners makes 1,000 times as many evaluations.
    kind: curve
    x: generation
    y: mean
    colour: [learning, mutation_rate]
    log_x: true
    where: {schedule: 1:1000, population_size: 1000, mutation_rate: [0, 0.001]}
    labels:
      Learning: {learning: guess, mutation_rate: 0}
      Learning, with mutation: {learning: guess, mutation_rate: 0.001}
      No learning: {learning: none, mutation_rate: 0}
      No learning, with mutation: {learning: none, mutation_rate: 0.001}
  - name: population
    title: Alleles after 1,000 generations, by population size
    caption: Small populations often never find the needle, and then all three kinds of allele only drift.
    x: population_size
    y: *shares
    log_x: true
    where: {schedule: 1:1000, learning: guess, mutation_rate: 0}
  - name: mutation
    title: Undecided alleles under mutation
    caption: At this rate, mutation flips a locus's allele, and at the same rate makes it undecided or decided.
    kind: curve
    x: generation
    y: undecided
    colour: mutation_rate
    log_x: true
    where: {schedule: 1:1000, learning: guess, population_size: 1000}
claims:
  - text: With learning, the incorrect alleles are gone after 50 generations.
    outcome: incorrect
    below: 0.01
    where: *original
  - text: By then most alleles are correct, although nothing learned is inherited.
    outcome: correct
    above: 0.5
    where: *original
  - text: Evolution without learning cannot find the needle.
    outcome: found_optimum
    below: 0.1
    where: {learning: none}
    note: Taken to mean that fewer than one run in ten ever holds it.
  - text: After as many generations, a population that learns is fitter than one that does not.
    outcome: mean_adult
    higher: {learning: guess, plasticity_mutation_rate: [0, 0.001]}
    than: {learning: none, plasticity_mutation_rate: 0}
    where: {schedule: [1:50, 1:1000], population_size: 1000, mutation_rate: [0, 0.001]}
  - text: The undecided alleles stay, at about 0.46 after 50 generations.
    outcome: undecided
    near: 0.46
    within: 0.05
    where: *original
  - text: "Stojić: the undecided alleles go on falling from generation 50 to 1,000."
    outcome: undecided
    lower: {schedule: 1:1000}
    than: {schedule: 1:50}
    where: {learning: guess, population_size: 1000, mutation_rate: 0}
  - text: "Ours: a smaller population keeps more undecided alleles."
    outcome: undecided
    falls_with: population_size
    note: This counts the runs that never find the needle, in which nothing selects against undecided alleles.
    where: {schedule: 1:1000, learning: guess, mutation_rate: 0}
  - text: "Ours: mutation keeps more undecided alleles."
    outcome: undecided
    grows_with: mutation_rate
    where: {schedule: 1:1000, learning: guess, population_size: 1000}
  - text: "Ours: in a million evaluations, learners find the needle more often than evolution alone does."
    outcome: found_optimum
    higher: {learning: guess, schedule: 1:0}
    than: {learning: none, schedule: 1:1000}
    where: {mutation_rate: 0}
