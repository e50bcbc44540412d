"""The tests of imitation-vs-lamarck.yaml that read the adults of the last generation."""

from itertools import product

from adults import of_adults

NEITHER = {"inheritance": "darwinian", "imitation": "none"}
LAMARCK = {"inheritance": "lamarckian", "imitation": "none"}
IMITATION = {"inheritance": "darwinian", "imitation": "best"}
BOTH = {"inheritance": "lamarckian", "imitation": "best"}
SAMPLES = (3, None)
ABOUT_EQUAL = 0.05


def differences(study, series, plus, minus):
    """The treatments in `plus` less those in `minus`, for each landscape, learner and sample."""
    samples = SAMPLES if IMITATION in plus + minus else [None]
    for k, genes, sample in product(study.values("k"), study.values("genes_examined"), samples):
        case = {"k": k, "genes_examined": genes, "sample": sample}
        difference = last(study, series, plus, case) - last(study, series, minus, case)
        name = f"K = {k}, genes examined = {genes}" + f", sample = {sample or 'all'}" * (samples is SAMPLES)
        yield study.mean_of(difference, name)


def last(study, series, treatments, case):
    """The sum over treatments, in each replicate."""
    total = 0
    for treatment in treatments:
        alone = {"sample": None} if treatment["imitation"] == "none" else {}
        total += of_adults(study, series, **case | treatment | alone)[:, -1]
    return total


def lamarck_raises_fitness(study):
    return [one > 0 for one in differences(study, "mean", [LAMARCK], [NEITHER])]


def imitation_raises_fitness(study):
    return [one > 0 for one in differences(study, "mean", [IMITATION], [NEITHER])]


def they_are_level(study):
    return [one.near(0, within=ABOUT_EQUAL) for one in differences(study, "mean", [IMITATION], [LAMARCK])]


def they_are_substitutes(study):
    return [one < 0 for one in differences(study, "mean", [BOTH, NEITHER], [LAMARCK, IMITATION])]


def lamarck_lowers_diversity(study):
    return [one < 0 for one in differences(study, "diversity", [LAMARCK], [NEITHER])]


def imitation_raises_diversity(study):
    return [one > 0 for one in differences(study, "diversity", [IMITATION], [NEITHER])]
