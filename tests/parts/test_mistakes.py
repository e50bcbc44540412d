"""Each mistake in a part gives a message with its line. A comment on that line names the case."""

import random
import re
from pathlib import Path

import numpy as np
import pytest
import scipy.stats

import nkcore
from tests.parts import rules

LINES = Path(__file__).read_text().splitlines()
MODEL = {"n": 20, "fitness": rules.chain, "schedule": "2:20", "replicates": 3}
GENERATOR = np.random.default_rng(0)


def fitness(genes, case=0.0):
    """The mistakes come late in a run, on genotypes that no rehearsal makes up."""
    ones = genes.sum()
    if ones > 17:
        if case == 1:
            return np.nan  # fitness 1
        if case == 2:
            return genes[ones + 10**9]  # fitness 2
        if case == 3:
            raise ValueError("too many")  # fitness 3
        return 1 // (ones - ones)  # fitness 4
    return ones


def learning(genes, fitness, landscape, rng, case=0.0):
    if rng.random() > 0.002:
        return fitness
    if case == 1:
        genes[3] = 256
        return fitness  # learning 1
    if case == 2:
        return landscape.fitness(genes[1:])  # learning 2
    if case == 3:
        genes[0] = -1
        return landscape.fitness(genes)  # learning 3
    if case == 4:
        return fitness + 1  # learning 4
    if case == 5:
        return rng.integers(0, 0)  # learning 5
    if case == 7:
        genes[:] = genes[2:]  # learning 7
        return fitness
    if fitness < 0:
        gain = 0.0
    return fitness + gain  # learning 6


def selection(fitness, rng, case=0.0):
    if case == 1:
        return fitness[1:]  # selection 1
    fitness[:] = 0
    if case > 2:
        fitness[7] = -1 if case == 3 else np.nan
    return fitness  # selection 2, selection 3, selection 4


def mutation(genes, alleles, rng, case=0.0):
    return genes + 0.5  # mutation 1


def crossover(first, second, rng, case=0.0):
    first[0] = second[0]  # crossover 1


def spoil(genotypes, phenotypes, fitness, case=0.0):
    phenotypes[0] = 0  # record 1
    return 0


def line_of(case):
    return next(number for number, line in enumerate(LINES, 1) if re.search(f"#.* {case}(,|$)", line))


@pytest.mark.parametrize(
    ("part", "case", "cause"),
    [
        (fitness, 1, "returned nan"),
        (fitness, 2, "raised IndexError: index 10000000"),
        (fitness, 3, "raised ValueError: too many"),
        (fitness, 4, "divide by zero"),
        (learning, 1, "has put 256 at site 3 of the genes, whose alleles are 0 to 1"),
        (learning, 2, "gave an array of shape (19,)"),
        (learning, 3, "has put -1 at site 0 of the genes that it gave to landscape.fitness"),
        (learning, 4, "but the genes as it left them have the fitness"),
        (learning, 5, "raised ValueError: high <= 0"),
        (learning, 6, "raised UnboundLocalError"),
        (learning, 7, "could not broadcast input array from shape (18,) into shape (20,)"),
        (selection, 1, "which must be 50 numbers"),
        (selection, 2, "gave everyone the weight 0"),
        (selection, 3, "gave the weight -1.0"),
        (selection, 4, "gave the weight nan"),
        (mutation, 1, ".5 at site 0"),
        (crossover, 1, "gave None as the child's genes"),
        (spoil, 1, "read-only"),
    ],
    ids=lambda value: getattr(value, "__name__", None),
)
def test_a_mistake_in_a_run(part, case, cause):
    role = "record" if part is spoil else part.__name__
    with pytest.raises(nkcore.InputError) as raised:
        nkcore.simulate(**MODEL | {role: part}, case=case)
    assert f"test_mistakes.py, line {line_of(f'{role} {case}')}: " in str(raised.value)
    assert cause in str(raised.value)


def test_a_mistake_in_fitness_is_not_blamed_on_the_rule_that_asked():
    with pytest.raises(nkcore.InputError, match=f"line {line_of('fitness 1')}: fitness"):
        nkcore.simulate(**MODEL | {"fitness": fitness}, case=1, learning=rules.first_gain)


def test_with_debug_an_exception_comes_as_it_is():
    with pytest.raises(ValueError, match=r"^too many$"):
        nkcore.simulate(**MODEL | {"fitness": fitness}, case=3, debug=True)


def mean(genotypes, phenotypes, fitness):
    return 0


CALLS = [0]


def cooling(fitness, rng):
    CALLS[0] += 1
    return fitness ** (1 + 9 * (CALLS[0] > 50))


def rarely_random(fitness, rng):
    return fitness + (scipy.stats.uniform.rvs() if fitness.max() > 1.5 else 0)


def flat(genes):
    genes.flat[10**9 * (genes.sum() > 17)] += 0
    return genes.sum()


def endless(genes):
    return endless(genes) + 1


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"fitness": lambda genes, data: 0}, "must take (genes)"),
        ({"draw": rules.nk_terms}, "must take (genes, data)"),
        ({"learning": lambda genes, rng, landscape, fitness: 0}, "in that order"),
        ({"selection": lambda fitness, rng, temperature=1: 0}, "temperature, that clashes"),
        ({"selection": lambda fitness, rng, unit=1: 0}, "clashes with a problem's column"),
        ({"selection": lambda fitness, rng, best_se=1: 0}, "clashes with the column best_se"),
        ({"selection": lambda fitness, rng, tries=1: 0, "learning": rules.climb}, "another default"),
        ({"record": mean}, "has a name that clashes"),
        ({"record": lambda genotypes, phenotypes, fitness: 0}, "needs a name"),
        ({"unit": "big"}, "unit must be a number"),
        ({"fitness": lambda genes: np.random.normal()}, "that the study's seed does not decide"),
        ({"selection": lambda fitness, rng: fitness + random.random()}, "from its argument rng"),
        ({"fitness": lambda genes: GENERATOR.random()}, "that the study's seed does not decide"),
        ({"fitness": lambda genes: genes}, "must return one number"),
        ({"selection": cooling}, "cooling uses random numbers or a memory"),
        ({"selection": rarely_random}, "rarely_random uses random numbers"),
        ({"fitness": flat}, "raised IndexError"),
        ({"fitness": endless}, "RecursionError"),
        (
            {"learning": lambda genes, fitness, landscape, rng: fitness, "schedule": "3:0", "budget": 99},
            "only 50",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.filterwarnings("ignore::nkcore.SlowPartWarning")
def test_a_mistake_in_a_definition(settings, cause):
    with pytest.raises(nkcore.InputError, match=r"\.py, line \d+: ") as raised:
        nkcore.simulate(**MODEL | settings)
    assert cause in str(raised.value)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"learning": rules.climb, "temperature": 1}, "temperature: has no effect on your own learning"),
        ({"mutation": rules.per_site, "mutation_rate": 0.1}, "mutation_rate: has no effect"),
        ({"crossover": rules.uniform, "parents": 3}, "needs exactly 2 parents"),
        ({"learning": rules.climb, "trys": 2}, "Did you mean tries?"),
        ({"selection": "boltzmann"}, "Name a function of your own as file.py:name"),
        ({"fitness": "nowhere.py:f"}, "there is no file"),
        ({"fitness": f"{rules.__file__}:chian"}, "Did you mean chain?"),
        ({"normalise": True, "n": 40}, "the limit is 4,194,304"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_mistake_in_the_settings(settings, cause):
    with pytest.raises(nkcore.InputError, match=re.escape(cause)):
        nkcore.simulate(**MODEL | settings)
