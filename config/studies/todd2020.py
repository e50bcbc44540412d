"""The tests of the claims of Todd, Candadai and Izquierdo (2020). todd2020.yaml has their words."""

EXTREMES = ("0:100", "100:0")
HYBRIDS = ("1:50", "4:20", "9:10", "19:5", "49:2")
FAVOURITE = "4:20"
ABOUT_EQUAL = 0.05
INHERITANCES = ("darwinian", "lamarckian")


def rugged(study):
    """At K = 0 every schedule finds the optimum."""
    return [k for k in study.values("k") if k]


def means(study, schedules, k, inheritance, genes="steepest"):
    settings = {"k": k, "inheritance": inheritance, "genes_examined": genes}
    return [study.mean(schedule=schedule, **settings).named(schedule) for schedule in schedules]


def best(study, schedules, *settings):
    return study.highest(means(study, schedules, *settings))


def gap(study, *settings):
    favourite, evolution, learning = means(study, (FAVOURITE, *EXTREMES), *settings)
    return favourite - (evolution + learning) / 2


def hybrids_win(study):
    for inheritance in INHERITANCES:
        for k in rugged(study):
            test = best(study, [FAVOURITE], k, inheritance) > best(study, EXTREMES, k, inheritance)
            yield test.named(f"{inheritance.capitalize()}, K = {k}")


def gap_grows(study):
    return study.grows({k: gap(study, k, "darwinian") for k in rugged(study)}, "K")


def favourite_is_best(study):
    rivals = [schedule for schedule in (*HYBRIDS, *EXTREMES) if schedule != FAVOURITE]
    for k in rugged(study):
        yield (best(study, [FAVOURITE], k, "darwinian") > best(study, rivals, k, "darwinian")).named(
            f"K = {k}"
        )


def inheritances_are_level(study):
    for k in rugged(study):
        darwinian, lamarckian = (
            study.highest(
                one.named(f"{kind.capitalize()} {one.name}") for one in means(study, HYBRIDS, k, kind)
            )
            for kind in INHERITANCES
        )
        yield lamarckian.near(darwinian, within=ABOUT_EQUAL).named(f"K = {k}")


def stochastic_lamarckian(study):
    for k in rugged(study):
        hybrid, extreme = (best(study, schedules, k, "lamarckian", 1) for schedules in (HYBRIDS, EXTREMES))
        yield (hybrid > extreme).named(f"K = {k}")


def stochastic_darwinian(study):
    for k in rugged(study):
        hybrid, extreme = (best(study, schedules, k, "darwinian", 1) for schedules in (HYBRIDS, EXTREMES))
        yield (hybrid <= extreme).named(f"K = {k}")


def inverted_u_grows(study):
    genes = study.values("genes_examined", k=6)
    for inheritance in INHERITANCES:
        gaps = {one: gap(study, 6, inheritance, one) for one in genes[:: max(1, len(genes) // 4)]}
        yield from study.grows(gaps, "genes", inheritance.capitalize())
