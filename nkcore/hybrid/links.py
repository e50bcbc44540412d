"""The networks of some conditions, laid end to end for the event loop."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from nkcore.hybrid.conditions import Conditions
from nkcore.hybrid.settings import HybridSettings
from nkcore.landscapes.bank import Bank
from nkcore.networks.graphs import contacts_of


class Links:
    def __init__(self, methods: Sequence[HybridSettings], folder: Path, bank: Bank) -> None:
        self._users: dict[object, list[int]] = {}  # of each network
        for number, method in enumerate(methods):
            if method.imitation != "none":
                self._users.setdefault(method.network_key, []).append(number)
        self._methods, self._folder, self._seeds = methods, folder, bank.seeds("network", None)
        self._varies = any(methods[users[0]].network_varies for users in self._users.values())

    def laid_into(self, conditions: Conditions, place: int) -> Conditions:
        """For the replicate at this place in the bank. Call it for each in turn."""
        if place and not self._varies:
            return conditions
        links, end = [], 0
        for users in self._users.values():
            method = self._methods[users[0]]
            if contacts := contacts_of(method, method.population_size, self._folder, self._seeds[place]):
                conditions.records["network"][users] = end
                links += [contacts.starts + (end + len(contacts.starts)), contacts.targets]
                end += len(contacts.starts) + len(contacts.targets)
        # A learner that has run out of contacts reads the place after its last.
        return conditions._replace(links=np.concatenate([*links, np.zeros(1)]).astype(np.int32))
