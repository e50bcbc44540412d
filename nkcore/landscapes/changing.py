"""A landscape that goes from one environment to the next, for ever or round a cycle."""

from abc import abstractmethod
from typing import Any

from nkcore.landscapes.landscape import Landscape
from nkcore.landscapes.seeds import replicate_seeds


class ChangingLandscape(Landscape):
    """Its settings are `ChangingSettings`. A cycle has the first environments of the endless world."""

    seed: int
    environment = 0  # the present one, counted from the one that was drawn

    def draw(self, seed: int, extremes: tuple[int, int] | None = None) -> None:
        self.seed, self.environment = seed, 0
        self._snapshots: dict[int, Any] = {}
        self._begin(extremes)

    def change(self, epoch: int) -> None:
        cycle = self.settings.environments
        if cycle and self.environment not in self._snapshots:
            self._snapshots[self.environment] = self._snapshot()
        self.environment = epoch % cycle if cycle else epoch
        if self.environment in self._snapshots:
            self._restore(self._snapshots[self.environment])
        else:
            self._alter()

    def environment_seed(self) -> int:
        at = self.environment
        return int(replicate_seeds(self.seed, "change", None, range(at, at + 1))[0]) if at else self.seed

    @property
    def slot(self) -> int:
        """Environments that must not overwrite each other's tables have different slots."""
        return self.environment if self.settings.keeps_environments else 0

    @abstractmethod
    def _begin(self, extremes: tuple[int, int] | None) -> None:
        """Become the first environment of `seed`."""

    @abstractmethod
    def _alter(self) -> None:
        """Become `environment`, from the one before it."""

    @abstractmethod
    def _snapshot(self) -> Any:
        """What `_restore` needs to bring back the present environment."""

    @abstractmethod
    def _restore(self, snapshot: Any) -> None: ...
