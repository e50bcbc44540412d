"""What the names in a table's header say about its columns."""

import re

FITNESS_WORDS = frozenset({"fitness"})
GENOTYPE_WORDS = frozenset({"genotype", "genotypes", "sequence", "sequences", "seq", "haplotype", "genome"})
# Often a label such as "A23T", so it counts only where nothing else holds the genotypes.
VARIANT_WORDS = frozenset({"variant", "variants"})

_ASIDE = re.compile(
    r"id|index|unnamed|row|name|label|notes?|comments?|remarks?|source|date|rank"
    r"|err|errors?|se|sem|sd|std|stdev|stderr|sigma|var|variance|ci|lower|upper|higher|pvalue"
)
# These count only as a whole name: "fitness_rep1" is a measurement.
_GROUPING = re.compile(r"rep|replicates?|batch|plate|well|env|environment|condition")
# These describe a measurement in names such as "competitive index" and "fitness at lower dose".
_DESCRIBING = re.compile(
    r"(?<= )index|index(?= of )|higher(?= )|(lower|upper)(?= (?!bound|limit|fitness|is |\d))"
)
_SITE = re.compile(r"(pos|position|site|locus|loc|residue|gene) ?(\d{1,9})")


def words(name: str) -> list[str]:
    """The words of a name, whatever its letter case and punctuation."""
    return re.findall(r"[^\W_]+", name.casefold())


def plain(name: str) -> str:
    return " ".join(words(name))


def is_aside(name: str) -> bool:
    """Whether a column holds ids, errors, notes or the like. A data frame's index has no name."""
    return (
        name in ("", "#") or any(map(_ASIDE.fullmatch, words(name))) or bool(_GROUPING.fullmatch(plain(name)))
    )


def could_be_fitness(name: str) -> bool:
    return not is_aside(_DESCRIBING.sub("some", plain(name)) or name)


def names_genotypes(name: str) -> bool:
    return plain(name) in GENOTYPE_WORDS | VARIANT_WORDS or site_number(name) is not None


def site_number(name: str) -> tuple[str, int] | None:
    """The stem and number of a name such as `pos12`."""
    match = _SITE.fullmatch(plain(name))
    return (match[1], int(match[2])) if match else None
