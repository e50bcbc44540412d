"""Plain landscapes and their statistics, which share no code with nkcore."""

import copy
import itertools

import numpy as np


def all_genotypes(n):
    """Row g is the genotype whose locus i is bit i of g."""
    return (np.arange(2**n)[:, None] >> np.arange(n) & 1).astype(np.int16)


def spell(rows):
    return ["".join(map(str, row)) for row in np.asarray(rows).tolist()]


def neighbourhoods(n, k, kind, rng):
    """The loci on which each locus depends, itself included."""
    if kind == "adjacent":
        return [[(i + j) % n for j in range(k + 1)] for i in range(n)]
    if kind == "block":
        return [[j for j in range(n) if j // (k + 1) == i // (k + 1)] for i in range(n)]
    return [[i, *rng.permutation([j for j in range(n) if j != i])[:k]] for i in range(n)]


def normalised(raw, by="range", exponent=1):
    """Along the last axis."""
    low = raw.min(axis=-1, keepdims=True) if by == "range" else 0
    span = raw.max(axis=-1, keepdims=True) - low
    return np.divide(raw - low, span, out=np.ones(raw.shape), where=span > 0) ** exponent


class World:
    def fitness(self, genotypes, wanted=None):
        """Of [run, individual, site]; NaN where a genotype is unmeasured or not wanted."""
        wanted = np.ones(genotypes.shape[:2], bool) if wanted is None else wanted
        values = np.full(wanted.shape, np.nan)
        values[wanted] = self.look_up(np.nonzero(wanted)[0], genotypes[wanted])
        return values

    def starts(self, size, rng):
        return rng.integers(2, size=(self.runs, size, len(self.sizes)), dtype=np.int16)


class NKWorld(World):
    """An NK landscape for each run, with every contribution stored."""

    def __init__(
        self,
        runs,
        rng,
        n,
        k,
        neighbourhood="adjacent",
        p=0,
        q=None,
        normalise=True,
        normalise_by="range",
        exponent=None,
        change_amount=1,
    ):
        self.runs, self.rng, self.sizes, self.p, self.q = runs, rng, [2] * n, p, q
        self.normalise, self.exponent = normalise, exponent or (8 if normalise else 1)
        self.normalise_by = normalise_by
        self.changed = max(1, round(change_amount * n))
        self.loci = np.array([neighbourhoods(n, k, neighbourhood, rng) for _ in range(runs)], int)
        self.parts = self.draw((runs, n, 2 ** (k + 1)))
        self.tabulate()

    def draw(self, shape):
        levels = self.rng.integers(self.q, size=shape) if self.q else self.rng.random(shape)
        return levels * (self.rng.random(shape) >= self.p)

    def change(self):
        for parts in self.parts:
            loci = self.rng.permutation(len(parts))[: self.changed]
            parts[loci] = self.draw(parts[loci].shape)
        self.tabulate()

    def sums(self, runs, genotypes):
        sums, rows = np.zeros(len(runs)), np.arange(len(runs))[:, None]
        for locus in range(len(self.sizes)):
            pattern = genotypes[rows, self.loci[runs, locus]] @ 2 ** np.arange(self.loci.shape[2])
            sums += self.parts[runs, locus, pattern]
        return sums

    def tabulate(self):
        if self.normalise:
            every = all_genotypes(len(self.sizes))
            sums = self.sums(np.arange(self.runs).repeat(len(every)), np.tile(every, (self.runs, 1)))
            self.table = normalised(sums.reshape(self.runs, -1), self.normalise_by, self.exponent)

    def look_up(self, runs, genotypes):
        if self.normalise:
            return self.table[runs, genotypes @ 2 ** np.arange(len(self.sizes))]
        return (self.sums(runs, genotypes) / len(self.sizes) / ((self.q or 2) - 1)) ** self.exponent


class TargetedWorld(World):
    """`target` is [run, site]. A subclass's `raw` is given which sites are right."""

    def __init__(self, runs, rng, n, target_alleles="random", change_amount=0.5):
        self.runs, self.rng, self.sizes = runs, rng, [2] * n
        self.target = rng.integers(2, size=(runs, n)) | (target_alleles == "ones")
        self.changed = max(1, round(change_amount * n))

    def change(self):
        for target in self.target:
            target[self.rng.permutation(len(target))[: self.changed]] ^= 1

    def look_up(self, runs, genotypes):
        return self.raw(runs, genotypes == self.target[runs])


class NeedleWorld(TargetedWorld):
    def __init__(self, runs, rng, n, needle_fitness=None, **settings):
        super().__init__(runs, rng, n, **settings)
        self.needle_fitness = needle_fitness or max(2, n)

    def raw(self, runs, right):
        return np.where(right.all(axis=1), float(self.needle_fitness), 1.0)


class TrapWorld(TargetedWorld):
    def __init__(self, runs, rng, n, trap_size=4, trap_layout="adjacent", **settings):
        super().__init__(runs, rng, n, **settings)
        loci = np.tile(np.arange(n), (runs, 1))
        loci = rng.permuted(loci, axis=1) if trap_layout == "scattered" else loci
        self.size, self.traps = trap_size, loci.reshape(runs, -1, trap_size)

    def raw(self, runs, right):
        counts = right[np.arange(len(runs))[:, None, None], self.traps[runs]].sum(axis=2)
        return np.where(counts == self.size, self.size, self.size - 1 - counts).sum(axis=1).astype(float)


class FujiWorld(TargetedWorld):
    """Noise is drawn when a genotype is first met, and moves with the target."""

    def __init__(self, runs, rng, n, slope_to_noise=1, noise_distribution="normal", **settings):
        super().__init__(runs, rng, n, **settings)
        self.slope, self.distribution, self.noise = slope_to_noise, noise_distribution, {}

    def draw(self, count):
        return {
            "normal": self.rng.normal(size=count),
            "uniform": self.rng.uniform(-(3**0.5), 3**0.5, count),
            "exponential": self.rng.exponential(size=count) - 1,
        }[self.distribution]

    def raw(self, runs, right):
        names = zip(runs.tolist(), map(bytes, np.packbits(right, axis=1)), strict=True)
        noise = list(map(self.noise.setdefault, names, self.draw(len(runs)).tolist()))
        return np.array(noise) - self.slope * (~right).sum(axis=1)


class CyclingWorld:
    """Goes round the first environments of another world."""

    def __init__(self, world, environments):
        self.worlds = []
        for _ in range(environments):
            shared = {id(one): one for one in (world.rng, getattr(world, "noise", None))}
            self.worlds.append(copy.deepcopy(world, shared))
            world.change()

    def change(self):
        self.worlds.append(self.worlds.pop(0))

    def __getattr__(self, name):
        return getattr(self.worlds[0], name)


def random_world(runs, rng, kind="nk", change_every=None, change_unit=None, environments=None, **settings):
    """From a problem's settings. When it changes is for the model to say."""
    kinds = {"nk": NKWorld, "needle": NeedleWorld, "trap": TrapWorld, "fuji": FujiWorld}
    world = kinds[kind](runs, rng, **settings)
    return CyclingWorld(world, environments) if environments else world


class MeasuredWorld(World):
    """One table of rows of allele numbers and their fitness, for all runs."""

    def __init__(self, runs, rows, values):
        self.runs, self.sizes = runs, (rows.max(axis=0) + 1).tolist()
        order = np.argsort(self.names(rows))
        self.rows, self.values = rows[order].astype(np.int16), values[order]
        self.known = self.names(self.rows)

    @staticmethod
    def names(rows):
        return np.ascontiguousarray(rows + 1, np.uint8).view(f"S{rows.shape[1]}").ravel()

    def look_up(self, runs, genotypes):
        names = self.names(genotypes)
        at = np.searchsorted(self.known, names) % len(self.known)
        return np.where(self.known[at] == names, self.values[at], np.nan)

    def starts(self, size, rng):
        return self.rows[rng.integers(len(self.rows), size=(self.runs, size))]


def statistics(rows, values):
    """By brute force. Among equally good neighbours a climber takes the lowest site, then the next allele."""
    rows, values = np.asarray(rows), np.asarray(values, float)
    place = {tuple(row): at for at, row in enumerate(rows.tolist())}
    near = [[] for _ in rows]
    for site, size in enumerate((rows.max(axis=0) + 1).tolist()):
        for shift, (row, at) in itertools.product(range(1, size), place.items()):
            other = (*row[:site], (row[site] + shift) % size, *row[site + 1 :])
            near[at] += [place[other]] if other in place else []

    def climb(at):
        best = max(near[at], key=values.__getitem__, default=at)
        return climb(best) if values[best] > values[at] else at

    def correlation(x, y):
        return np.corrcoef(x, y)[0, 1] if len(x) and np.ptp(x) and np.ptp(y) else None

    pairs = np.array([(at, other) for at, others in enumerate(near) for other in others], int).reshape(-1, 2)
    distances = (rows[:, None] != rows[values == values.max()]).sum(axis=2).min(axis=1)
    return {
        "variants": len(rows),
        "local_optima": sum((values[at] > values[others]).all() for at, others in enumerate(near)),
        "climb_share": np.mean([values[climb(at)] == values.max() for at in range(len(rows))]),
        "autocorrelation": correlation(*values[pairs.T]),
        "fitness_distance_correlation": correlation(values, distances),
    }
