"""A plain model of learning and evolution, which shares no code with nkcore.

Arrays are [run, individual, site], so that many runs go at once. A `world` is one of `worlds.py`.
"""

import math
from dataclasses import dataclass

import numpy as np

MEASURES = ("exploring", "exploiting", "diversity", "innate", "learned_distance", "distinct_phenotypes")


@dataclass
class Rules:
    schedule: str = "4:20"
    inheritance: str = "darwinian"
    lamarckian_probability: float | None = None
    genes_examined: int | str = "steepest"
    accept_worse: float = 0
    temperature: float = 0
    learning_cost: float = 0
    population_size: int = 50
    elite_share: float = 0.1
    selection: str = "rank"
    tournament_size: int = 3
    truncation_share: float = 0.5
    parents: int = 2
    crossover: str = "uniform"
    mutation_rate: float | None = None
    budget: int | None = None  # only where all turns cost the same
    learning: str = "climb"
    guesses: int = 1
    selection_on: str = "adult"
    selfing: bool = True
    cut_at_ends: bool = False
    distinct_start: bool = False
    imitation: str = "none"
    sample: int | None = None
    sees: np.ndarray | None = None  # [node, node]: whether the one looks at the other. Complete if None
    plastic_share: float | None = None
    plasticity_mutation_rate: float | None = None
    plasticity_cost: float = 0
    undecided_at_birth: bool | None = None
    initial_lessons: int | None = None
    lesson_mutation_rate: float = 0.1
    lesson_cost: float = 0


def pick(array, places):
    """array[run, places[run, ...]] for each run."""
    return array[np.arange(len(array)).reshape(-1, *[1] * (places.ndim - 1)), places]


def are_alike(genes):
    """[run, individual, other]."""
    return (genes[:, :, None] == genes[:, None, :]).all(axis=3)


def are_repeats(genes):
    """[run, individual]: whether an earlier one has the same genes."""
    names = genes @ np.random.default_rng(0).integers(2**55, size=genes.shape[2])
    order, repeats = np.argsort(names, axis=1, kind="stable"), np.zeros(names.shape, bool)
    np.put_along_axis(repeats, order[:, 1:], np.diff(pick(names, order)) == 0, axis=1)
    return repeats


class Model:
    def __init__(self, world, rules, rng):
        self.world, self.rules, self.rng = world, rules, rng
        self.sizes = np.array(world.sizes)
        self.moves = [(site, shift) for site, size in enumerate(world.sizes) for shift in range(1, size)]
        self.left, self.spent = rules.budget or math.inf, np.zeros(world.runs, int)
        self.lifetime = int(rules.schedule.split(":")[0])
        self.genotypes = world.starts(self.spend(rules.population_size), rng)
        while rules.distinct_start and (repeats := are_repeats(self.genotypes)).any():
            self.genotypes[repeats] = world.starts(rules.population_size, rng)[repeats]
        share = 1 if rules.plastic_share is None else rules.plastic_share
        self.plastic = rng.random(self.genotypes.shape) < share
        lessons = math.inf if rules.initial_lessons is None else rules.initial_lessons
        self.lessons = np.full(self.genotypes.shape[:2], lessons)
        self.nodes = np.tile(np.arange(self.lessons.shape[1]), (world.runs, 1))
        self.genotypes = self.with_undecided_drawn(self.genotypes)
        self.be_born()

    def spend(self, wanted):
        spent = min(wanted, self.left)
        self.left, self.spent = self.left - spent, self.spent + spent
        return spent

    def guessed(self, genes):
        return np.where(self.plastic, self.world.starts(genes.shape[1], self.rng), genes)

    def with_undecided_drawn(self, genes):
        rules, undecided = self.rules, self.rules.undecided_at_birth
        if undecided is None:
            darwinian = rules.inheritance == "darwinian" and not rules.lamarckian_probability
            undecided = rules.plastic_share is not None and rules.learning == "guess" and darwinian
        if not undecided:
            return genes
        drawn = self.guessed(genes)
        return np.where(np.isnan(self.world.fitness(drawn))[..., None], genes, drawn)

    def be_born(self):
        self.phenotypes = self.genotypes.copy()
        self.fitness = self.world.fitness(self.phenotypes)
        self.steps, self.age, self.life = np.zeros(self.fitness.shape), 0, []

    def take(self, go, phenotypes, fitness):
        self.phenotypes[go], self.fitness[go] = phenotypes[go], fitness[go]
        self.steps += go

    def learn(self):
        rules, origin = self.rules, (self.phenotypes.copy(), self.fitness.copy())
        self.life = self.life or [origin[1]]  # its fitness at birth, and after each event or guess
        turn = self.age < self.lessons
        if rules.imitation != "none":
            turn &= ~self.imitate(turn)
        if rules.learning == "guess":
            self.guess(turn)
        else:
            {"climb": self.climb, "none": len}.get(rules.learning, self.walk)(turn)
            self.life.append(self.fitness.copy())
        self.age += 1
        return self.updates(*origin, first=0)

    def imitate(self, turn):
        rules, size = self.rules, self.fitness.shape[1]
        sees = ~np.eye(size, dtype=bool) if rules.sees is None else rules.sees
        seen = sees[self.nodes[:, :, None], self.nodes[:, None, :]]  # [run, learner, other]
        luck = np.where(seen, self.rng.random(seen.shape), -1)
        if rules.sample:
            seen = luck >= np.sort(luck, axis=2)[:, :, -rules.sample, None]
        if rules.imitation == "best":
            appeal = np.where(seen, self.fitness[:, None, :], -np.inf)
        else:
            votes = seen.astype(int) @ are_alike(self.phenotypes)
            appeal = np.where(seen & (votes > 1), votes, -np.inf)
        most = appeal.max(axis=2, keepdims=True)
        models = np.where(appeal == most, self.rng.random(seen.shape), -1).argmax(axis=2)
        tempted = turn & np.isfinite(most[..., 0]) & (pick(self.fitness, models) > self.fitness)
        copies = np.where(self.plastic, pick(self.phenotypes, models), self.phenotypes)
        if rules.plastic_share is not None:
            self.spent = self.spent + tempted.sum(axis=1)
        fitness = self.world.fitness(copies, tempted)
        self.take(go := fitness > self.fitness, copies, fitness)
        return go

    def guess(self, turn):
        turn = turn & self.plastic.any(axis=2)
        for _ in range(self.rules.guesses):
            fitness = self.world.fitness(tries := self.guessed(self.phenotypes), turn)
            self.take(fitness > self.fitness, tries, fitness)
            self.life.append(self.fitness.copy())
            self.spent = self.spent + turn.sum(axis=1)

    def neighbours(self, tried):
        """[run, individual, move, site], and their fitness, which is -inf where untried or unmeasured."""
        genes = np.repeat(self.phenotypes[:, :, None], len(self.moves), axis=2)
        fitness = np.zeros(tried.shape)
        for move, (site, shift) in enumerate(self.moves):
            genes[:, :, move, site] = (genes[:, :, move, site] + shift) % self.sizes[site]
            fitness[..., move] = self.world.fitness(genes[:, :, move], tried[..., move])
        return genes, np.nan_to_num(fitness, nan=-np.inf, neginf=-np.inf)

    def take_move(self, go, neighbours, move):
        runs, individuals = np.indices(move.shape)
        self.take(go, *(values[runs, individuals, move] for values in neighbours))

    def possible_moves(self, turn):
        return self.plastic[..., [site for site, _ in self.moves]] & turn[..., None]

    def walk(self, walking):
        while walking.any():
            tried = self.possible_moves(walking)
            self.spent = self.spent + tried.sum(axis=(1, 2))
            neighbours = self.neighbours(tried)
            gains = np.maximum(neighbours[1] - self.fitness[..., None], 0)
            if self.rules.learning == "greedy_walk":
                move = gains.argmax(axis=2)
            else:
                edges = (gains if self.rules.learning == "weighted_walk" else gains > 0).cumsum(axis=2)
                move = (edges > self.rng.random((*walking.shape, 1)) * edges[..., -1:]).argmax(axis=2)
            walking = gains.any(axis=2)
            self.take_move(walking, neighbours, move)

    def climb(self, turn):
        rules, shape, possible = self.rules, self.fitness.shape, self.possible_moves(turn)
        each = {"stochastic": 1, "steepest": len(self.moves)}.get(rules.genes_examined, rules.genes_examined)
        allowed = np.clip(min(each * shape[1], self.left) - each * np.arange(shape[1]), 0, each)
        order = (self.rng.random(possible.shape) + ~possible).argsort(axis=2).argsort(axis=2)
        tried = possible & (order < allowed[:, None])
        self.left, self.spent = self.left - allowed.sum(), self.spent + tried.sum(axis=(1, 2))
        neighbours = self.neighbours(tried)
        best = neighbours[1].max(axis=2)
        # Of equal tries the first move wins, or for a learner that may take worse steps the first tried.
        drifts, is_best = bool(rules.accept_worse or rules.temperature), neighbours[1] == best[..., None]
        move = np.where(is_best, order * drifts, len(self.moves)).argmin(axis=2)
        loss = np.maximum(self.fitness - best, 0)
        daring = np.exp(-loss / rules.temperature) if rules.temperature else rules.accept_worse
        go = (best > self.fitness) | (np.isfinite(best) & (self.rng.random(shape) < daring))
        self.take_move(go, neighbours, move)

    def reproduce(self):
        rules, size = self.rules, self.fitness.shape[1]
        elite = math.floor(round(rules.elite_share * size, 6))
        over_life = rules.selection_on == "lifetime" and self.life
        score = np.mean(self.life, axis=0) if over_life else self.fitness
        score = score - rules.learning_cost * self.steps - rules.plasticity_cost * self.plastic.sum(axis=2)
        score -= rules.lesson_cost and rules.lesson_cost * self.lessons
        ranking = np.argsort(-score, axis=1, kind="stable")
        chance = rules.lamarckian_probability
        chance = rules.inheritance == "lamarckian" if chance is None else chance
        teaches = self.rng.random(score.shape) < chance
        heritage = np.where(teaches[..., None], self.phenotypes, self.genotypes)
        parents = pick(ranking, self.choose_ranks(pick(score, ranking), self.spend(size - elite)))
        donors, first, kept = self.choose_donors(parents), parents[..., 0], ranking[:, :elite]
        children, plastic = (
            np.take_along_axis(pick(passed, parents), donors, axis=2)[:, :, 0]
            for passed in (heritage, self.plastic)
        )
        # What each would be as a copy: of itself if of the elite, and otherwise of its first parent.
        copies = [pick(passed, np.c_[kept, first]) for passed in (heritage, self.plastic, self.lessons)]
        self.genotypes, self.plastic, self.lessons = (own.copy() for own in copies)
        self.genotypes[:, elite:], self.plastic[:, elite:] = self.mutate(children), self.switch(plastic)
        self.lessons[:, elite:] = self.vary(self.lessons[:, elite:])
        self.genotypes = self.with_undecided_drawn(self.genotypes)
        lost = np.isnan(self.world.fitness(self.genotypes))
        for own, copy in zip((self.genotypes, self.plastic, self.lessons), copies, strict=True):
            own[lost] = copy[lost]
        origin = pick(self.phenotypes, first), pick(self.fitness, first)
        if rules.imitation != "none":
            self.nodes = self.rng.permuted(self.nodes, axis=1)
        self.be_born()
        return self.updates(*origin, first=elite)

    def choose_ranks(self, scores, births):
        """The ranks of parents as [run, child, parent], given scores in rank order."""
        rules, (runs, size) = self.rules, scores.shape
        shape = (runs, births, 1 if rules.crossover == "none" else rules.parents)
        if rules.selfing:
            return self.draw_ranks(scores, shape, size)
        first = self.draw_ranks(scores, (runs, births, 1), size)
        if rules.selection != "proportional":  # as if the first parent were not there
            mates = self.draw_ranks(scores, first.shape, size, absent=1)
            return np.concatenate([first, mates + (mates >= first)], axis=2)
        weights = self.weights(scores)[:, None, None, :]
        others = weights * (np.arange(size) != first[..., None])
        mates = self.spin(np.where(others.any(axis=3, keepdims=True), others, weights), first.shape)
        return np.concatenate([first, mates], axis=2)

    def spin(self, weights, shape):
        edges = weights.cumsum(axis=3)
        return (self.rng.random((*shape, 1)) * edges[..., -1:] >= edges).sum(axis=3)

    def weights(self, scores):
        weights = scores - np.minimum(0, scores[:, -1:])
        weights[weights.sum(axis=1) == 0] = 1
        return weights

    def draw_ranks(self, scores, shape, size, absent=0):
        rules, rivals = self.rules, size - absent
        if rules.selection == "tournament":
            return self.rng.integers(rivals, size=(*shape, rules.tournament_size)).min(axis=3)
        if rules.selection == "truncation":
            return self.rng.integers(math.ceil(round(rules.truncation_share * size, 6)) - absent, size=shape)
        if rules.selection == "rank":
            return self.rng.choice(rivals, shape, p=(2 * (rivals - np.arange(rivals)) - 1) / rivals**2)
        return self.spin(self.weights(scores)[:, None, None, :], shape)

    def choose_donors(self, parents):
        """[run, child, 1, site]: which of its parents each site comes from."""
        (runs, births, count), n, ends = parents.shape, len(self.sizes), self.rules.cut_at_ends
        cuts = {"one_point": 1, "two_point": 2}.get(self.rules.crossover)
        if not cuts:
            return self.rng.integers(count, size=(runs, births, 1, n))
        is_cut = self.rng.permuted(np.tile(np.arange(n - 1 + 2 * ends) < cuts, (runs, births, 1, 1)), axis=3)
        return np.pad(is_cut, [(0, 0)] * 3 + [(1 - ends, 0)]).cumsum(axis=3)[..., :n] % 2

    def switch(self, plastic):
        rules = self.rules
        rates = rules.plasticity_mutation_rate, rules.mutation_rate, 1 / len(self.sizes)
        rate = 0 if rules.plastic_share is None else next(one for one in rates if one is not None)
        return plastic ^ (self.rng.random(plastic.shape) < rate)

    def vary(self, lessons):
        if self.rules.initial_lessons is None:
            return lessons
        hit = self.rng.random(lessons.shape) < self.rules.lesson_mutation_rate
        return np.clip(lessons + hit * self.rng.choice([-1, 1], lessons.shape), 0, self.lifetime)

    def mutate(self, children):
        rate = 1 / len(self.sizes) if self.rules.mutation_rate is None else self.rules.mutation_rate
        others = (children + self.rng.integers(1, self.sizes, children.shape)) % self.sizes
        return np.where(self.rng.random(children.shape) < rate, others, children).astype(children.dtype)

    def updates(self, origin, origin_fitness, first):
        moved = (self.phenotypes[:, first:] != origin).any(axis=2)
        fitter, size = self.fitness[:, first:] > origin_fitness, self.fitness.shape[1]
        return {
            "exploring": (moved & ~fitter).sum(axis=1) / size,
            "exploiting": (moved & fitter).sum(axis=1) / size,
        }

    def state(self):
        size = self.fitness.shape[1]
        alike = sum((self.genotypes == allele).sum(axis=1) ** 2 for allele in range(self.sizes.max()))
        return {
            "best": self.fitness.max(axis=1),
            "mean": self.fitness.mean(axis=1),
            "diversity": (size**2 - alike).sum(axis=1) / max(1, size * (size - 1)),
            "innate": self.world.fitness(self.genotypes).mean(axis=1),
            "learned_distance": (self.phenotypes != self.genotypes).sum(axis=2).mean(axis=1),
            "distinct_phenotypes": (~are_repeats(self.phenotypes)).sum(axis=1),
        } | self.traits()

    def traits(self):
        found = {} if self.rules.initial_lessons is None else {"lessons": self.lessons.mean(axis=1)}
        if self.rules.plastic_share is not None:
            found["plasticity"] = self.plastic.mean(axis=(1, 2))
        return found


def simulate(world, rng, change_every=None, change_unit="events", **settings):
    """Traces and `evaluations` as [run, event], and other outcomes as [run]."""
    rules = Rules(**settings)
    model = Model(world, rules, rng)
    lifetime, reproductions = map(int, rules.schedule.split(":"))
    cycle = [model.learn] * lifetime + [model.reproduce] * bool(reproductions)
    epoch = change_every and change_every * (len(cycle) if change_unit == "generations" else 1)
    records, first_best, outcomes = [], model.fitness.max(axis=1), {}
    while model.left if rules.budget else len(records) < len(cycle) * max(1, reproductions):
        if epoch and records and len(records) % epoch == 0:
            world.change()
            model.fitness = world.fitness(model.phenotypes)
            if change_unit == "generations":
                records[-1] |= model.state()
        records.append(cycle[len(records) % len(cycle)]() | model.state() | {"evaluations": model.spent})
        if rules.learning.endswith("walk") and model.age == lifetime:
            outcomes["walk_length"] = model.steps.mean(axis=1)
    traces = {name: np.array([record[name] for record in records]).T for name in records[0]}
    return traces | outcomes | {"best_ever": np.maximum(first_best, traces["best"].max(axis=1))}
