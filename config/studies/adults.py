"""Adults as each lifetime ends, for claims about conditions that have `traces: true`."""


def of_adults(study, series, **settings):
    """A series of `curves` in one condition, as [replicate, generation]."""
    (condition,) = study.conditions(**settings)
    learning, generations = map(int, condition["schedule"].split(":"))
    found = study.results.sql(
        f"SELECT {series} FROM traces WHERE condition = ? AND (step + 1) % ? = 0 ORDER BY replicate, step",
        condition["condition"],
        learning + 1,
    )
    return found.fetchnumpy()[series].reshape(-1, generations)
