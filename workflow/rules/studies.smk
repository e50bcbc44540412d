# Each study is a target, by its file's stem.

for study in invocation.paths:
    for alias in invocation.aliases(study):

        rule:
            name:
                alias
            input:
                lambda _, study=study: invocation.targets([study]),
