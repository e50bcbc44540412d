title: Social learning strategies and networks (Barkoczi and Galesic, 2016)
description: >-
  A hundred agents search a rugged landscape. In each event an agent looks at a sample of its contacts, and takes the
  best or the commonest of their solutions if that is fitter than its own. Otherwise it tries one flip. The problem
  "custom" is the authors' landscape, whose K is called epistasis, and "nk" is an ordinary random NK landscape.
seed: 2016
replicates: 1000
sweeps:
  - problem:
      - &theirs
        kind: custom
        n: 15
        draw: barkoczi2016.py:draw_tenths
        fitness: barkoczi2016.py:sum_of_tenths
        epistasis: 7
        normalise: true
        normalise_by: highest
        exponent: 8
      - {kind: nk, n: 15, k: 7, neighbourhood: random, normalise_by: highest, exponent: 8}
    method:
      - &social
        <<: &agents {kind: hybrid, schedule: 199:0, population_size: 100, distinct_start: true, measures: true}
        genes_examined: stochastic
        imitation: [best, conformity]
        sample: [3, 9]
      - &copying {<<: *agents, imitation: best, sample: 1, learning: none}
      - &alone {<<: *agents, genes_examined: stochastic}
      # The networks, from the shortest paths to the longest. The directed ring is the authors' lattice.
      - {<<: *social, network: random, contacts: 19}
      - {<<: *social, network: [scale_free, small_world], contacts: 18}
      - {<<: *social, network: directed_ring, contacts: 19}
      - {<<: *social, network: ring, contacts: 4, sample: 3}
      - {<<: *copying, network: [random, directed_ring], contacts: 19}
      - {<<: *copying, network: [scale_free, small_world], contacts: 18}
      - {<<: *copying, network: ring, contacts: 4}
  - problem: {<<: *theirs, epistasis: [0, 2, 14]}
    method: [*social, *copying, *alone]
  # For Lazer and Friedman's claim. 5:0 gives each run's early value.
  - problem: *theirs
    method:
      - &best {<<: *social, schedule: [5:0, 199:0], imitation: best, sample: all, measures: false}
      - {<<: *best, network: [random, directed_ring], contacts: 19}
      - {<<: *best, network: ring, contacts: 4}
figures:
  - name: strategies
    title: Six strategies on the complete network, at K = 7
    caption: >-
      Imitating the best climbs first, and conformity with a sample of 3 ends highest. Of the two controls, one looks at a
      single contact and never flips, and the other never imitates.
    kind: curve
    y: mean
    colour: &strategy [imitation, sample, learning]
    panels: problem
    log_x: true
    where: &six {network: [complete, null], epistasis: [7, null], measures: true}
    labels: &names
      <<:
        - &imitators
          Best, sample of 3: {imitation: best, sample: 3}
          Best, sample of 9: {imitation: best, sample: 9}
          Conformity, sample of 3: {imitation: conformity, sample: 3}
          Conformity, sample of 9: {imitation: conformity, sample: 9}
          Copying only: {learning: none}
        - &flippers {Flipping only: {imitation: none}}
        - &landscapes {The authors' landscape: {problem: custom}, Ordinary NK: {problem: nk}}
  - name: diversity
    title: How long different solutions last, at K = 7
    caption: The same runs, of 100 agents. A small sample seldom has a commonest solution, so conformists search alone for longer.
    kind: curve
    y: distinct_phenotypes
    colour: *strategy
    panels: problem
    log_x: true
    where: *six
    labels: *names
  - name: networks
    title: Which network is best depends on the strategy, at K = 7
    caption: >-
      Paths are short in the first three networks, and longest in the sparse ring. An agent has 18 or 19 contacts, but 99
      in the complete network and 4 in the sparse ring.
    x: network
    y: mean_final
    colour: *strategy
    panels: problem
    where: {sample: [1, 3, 9], epistasis: [7, null]}
    labels:
      <<:
        - *imitators
        - *landscapes
        - &networks
          Complete: {network: complete}
          Random: {network: random}
          Directed ring: {network: directed_ring}
          Sparse ring: {network: ring}
      Scale-free: {network: scale_free}
      Small world: {network: small_world}
  - name: ruggedness
    title: The six strategies on the complete network, by epistasis (K)
    caption: On the authors' landscape, after 199 events. At K = 14 conformity loses its lead.
    x: epistasis
    y: mean_final
    colour: *strategy
    where: {epistasis: [0, 2, 7, 14], network: [complete, null], measures: true}
    labels: {<<: [*imitators, *flippers]}
  - name: early-and-late
    title: Efficient networks win early and lose late
    caption: >-
      Each agent imitates the best of all its contacts, on the authors' landscape at K = 7. It has 99 contacts in the
      complete network, 4 in the sparse ring, and otherwise 19.
    kind: curve
    y: mean
    colour: network
    log_x: true
    where: {sample: all, schedule: 199:0}
    labels: *networks
claims:
  - text: Conformity with a sample of 3 ends highest on well-connected networks.
    outcome: mean_final
    higher: &winner {imitation: conformity, sample: 3, learning: climb}
    than: &others {imitation: [best, conformity, none], sample: [1, 3, 9, null], learning: [climb, none]}
    where: {network: [complete, random, null], epistasis: [7, null], measures: true}
    note: At K = 7, against each of the other five strategies.
  - text: "Ours: it does so on smoother and on more rugged landscapes too."
    outcome: mean_final
    higher: *winner
    than: *others
    where: {epistasis: [2, 14]}
    note: On the complete network. At K = 0 there is nothing to win, since every strategy that flips finds the optimum.
  - text: Poorly connected networks win when agents imitate the best.
    outcome: mean_final
    higher: &poor {network: [directed_ring, ring], contacts: [4, 19]}
    than: &well {network: [complete, random], contacts: [19, null]}
    where: {imitation: best, sample: [3, 9], epistasis: [7, null]}
  - text: Poorly connected networks lose under conformity.
    outcome: mean_final
    lower: *poor
    than: *well
    where: {imitation: conformity, epistasis: [7, null]}
  - text: "Lazer and Friedman: efficient networks win early."
    outcome: mean_final
    higher: *well
    than: *poor
    where: {sample: all, schedule: 5:0}
    note: >-
      The set-up is ours, and not that of Lazer and Friedman (2007): agents imitate the best of all their contacts.
      Early is after 5 events, and late after 199.
  - text: "Lazer and Friedman: efficient networks lose late."
    outcome: mean_final
    lower: *well
    than: *poor
    where: {sample: all, schedule: 199:0}
  - text: "Ours: an ordinary NK landscape gives the same final fitness as the authors', within 0.02."
    outcome: mean_final
    tests: barkoczi2016_claims.py:same_on_ordinary_nk
    where: *six
