"""A sign of life from analysis that takes long."""

from collections.abc import Iterable

from tqdm import tqdm

QUIET_SECONDS = 1.0


def with_progress[Item](items: Iterable[Item], doing: str) -> Iterable[Item]:
    """The items, with a bar on standard error once they have taken a while."""
    return tqdm(items, doing, delay=QUIET_SECONDS, mininterval=QUIET_SECONDS, leave=False)
