"""The genotypes of the first population."""

from nkcore.compiled.lanes import WIDTH, store
from nkcore.compiled.streams import Stream
from nkcore.hybrid.distinct import forget_all, is_new
from nkcore.hybrid.routine import routine
from nkcore.hybrid.state import Condition, Event, Scene
from nkcore.landscapes.surface import draw_genotypes, genome_of


@routine
def draw_founders(scene: Scene, condition: Condition, event: Event, stream: Stream) -> None:
    population = scene.population
    for first in range(0, condition.founders, WIDTH):
        draw_genotypes(scene.surface, population.genotypes, first, stream)
        store(population.steps, first, 0)
    for founder in range(condition.founders if condition.starts else 0):
        chosen = condition.first_start + founder % condition.starts
        for word in range(genome_of(scene.surface).words):
            population.genotypes[word, founder] = scene.conditions.starts[word, chosen]
    for move in range(len(population.deck)):
        population.deck[move] = move


@routine
def set_apart(scene: Scene, condition: Condition, event: Event, stream: Stream) -> None:
    """Draw again each founder that is like an earlier one."""
    genes, spare = scene.population.genotypes, scene.scratch.pool
    forget_all(scene)
    for founder in range(condition.founders):
        while not is_new(scene, genes, founder):
            draw_genotypes(scene.surface, spare, 0, stream)
            for word in range(genome_of(scene.surface).words):
                genes[word, founder] = spare[word, 0]
