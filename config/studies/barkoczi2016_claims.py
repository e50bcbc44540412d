"""The claim of barkoczi2016.yaml that compares two kinds of landscape."""


def same_on_ordinary_nk(study):
    """Means on different kinds are not subtracted for us. These two are both (fitness / highest) ** 8."""
    for ordinary in study.conditions(problem="nk"):
        strategy = {key: ordinary[key] for key in ("imitation", "sample", "learning")}
        difference = study.runs(problem="nk", **strategy) - study.runs(problem="custom", **strategy)
        name = ", ".join(
            f"{key} = {value}" for key, value in strategy.items() if value not in (None, "climb")
        )
        yield study.mean_of(difference, "NK less the authors'").near(0, within=0.02).named(name)
