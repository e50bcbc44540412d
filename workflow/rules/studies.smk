# Each study is a target, by its file's stem.

for study in session.paths:
    for alias in session.aliases(study):

        rule:
            name:
                alias
            input:
                lambda _, study=study: session.targets([study]),
