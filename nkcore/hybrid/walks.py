"""Adaptive walks: a learner steps to fitter neighbours until it has none."""

from nkcore.compiled.jit import inline
from nkcore.compiled.lanes import WIDTH, Ints, bits, floats, ints, load, maximum, ones, store, where
from nkcore.compiled.streams import Stream, chance
from nkcore.hybrid.conditions import GREEDY, WEIGHTED
from nkcore.hybrid.learning import Try, move, try_all
from nkcore.hybrid.routine import routine
from nkcore.hybrid.state import Condition, Event, Scene
from nkcore.hybrid.traits import is_plastic
from nkcore.hybrid.turns import charge, has_turn, learners
from nkcore.landscapes.surface import fitness, genome_of, probe_alike

_LEAST_GAIN = 1e-300  # a high exponent can round a real gain to 0


@inline
def _choose(scene: Scene, condition: Condition, first: int, stream: Stream) -> tuple[Try, Ints]:
    """The next step, which is no fitter on a peak, and the number of neighbours that were looked at."""
    surface, walkers, count = scene.surface, learners(scene), genome_of(scene.surface).moves
    if condition.walk == GREEDY and not condition.has_plastic_loci:
        return try_all(surface, walkers, first), ints(count)
    own = load(walkers.keys, first)
    moves, chosen, seen, whole, base = ints(0), own, ints(0), floats(0.0), fitness(surface, own)
    for one in range(count):
        plastic, keys = is_plastic(scene, condition, one, first), probe_alike(surface, walkers, first, one)
        wins = plastic & (keys > (chosen if condition.walk == GREEDY else own))
        if condition.walk != GREEDY and bits(wins):
            # Each replaces the choice so far by its share of the weight so far, which is fair to all.
            weight = (
                maximum(fitness(surface, keys) - base, _LEAST_GAIN)
                if condition.walk == WEIGHTED
                else floats(1.0)
            )
            whole += where(wins, weight, 0.0)
            wins &= chance(stream, weight / whole)
        moves, chosen, seen = where(wins, one, moves), where(wins, keys, chosen), seen + ones(plastic)
    return (moves, chosen), seen


@routine
def walk(scene: Scene, condition: Condition, event: Event, stream: Stream) -> None:
    walkers, steps, moved = learners(scene), scene.population.steps, 0
    for first in range(0, event.size, WIDTH):
        walking = has_turn(scene, first)
        while bits(walking):
            tried, seen = _choose(scene, condition, first, stream)
            charge(scene, first, where(walking, seen, 0))
            walking &= tried[1] > load(walkers.keys, first)
            moved |= move(scene.surface, walkers, first, tried, walking)
            store(steps, first, load(steps, first) + ones(walking))
    event.changed |= moved
    event.restless |= event.changed
