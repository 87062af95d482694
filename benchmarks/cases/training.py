"""Steps per second of training and evaluation, beside every peer that can do the same work."""

from collections.abc import Iterator

from benchmarks.measuring import Row
from benchmarks.racing import OURS, PEERS, race
from benchmarks.work import Work
from rl_sweeps.config.composer import Composer

ENTRIES = {
    "ours": (OURS, "rl_sweeps_dqn"),
    "SB3": (PEERS, "sb3_dqn"),
    "Rejax": (PEERS, "rejax_dqn"),
    "Tianshou": (PEERS, "tianshou_per"),
}
ROUNDS = Work()
EVERY_STEP = ROUNDS._replace(width=64, activation="relu", batch=32, capacity=10_000)._replace(
    update_every=1, updates=1, target_period=500
)
CADENCES = {"Rounds": ROUNDS, "Every step": EVERY_STEP}


def _race(case: str, work: Work, peers: str = "SB3 Rejax", **options: float) -> Row:
    entries = {name: ENTRIES[name] for name in ["ours", *peers.split()]}
    return race(case, work, entries, **{"flops": work.flops} | options)


def cadences() -> Iterator[Row]:
    for name, work in CADENCES.items():
        yield _race(name, work, seconds=2)
        yield _race(f"{name}, per", work._replace(buffer="per"), "Tianshou", seconds=2)
    shipped = EVERY_STEP._replace(activation="tanh", batch=64, target_period=None)
    yield _race("Every step, tanh, soft target, batch 64", shipped, seconds=2)


def buffers() -> Iterator[Row]:
    """No peer has these rules. Each does at least the work of uniform replay."""
    for name in sorted(set(Composer([]).options("buffer")) - {"uniform", "per"}):
        yield _race(f"Rounds, {name}", ROUNDS._replace(buffer=name), "", flops=0)
    own = "buffer.priority=examples.own_rule.my_rules.optimistic", "buffer.params.optimism=3"
    yield _race("Rounds, a user's rule", ROUNDS._replace(buffer="per", overrides=own), "", flops=0)


def widths() -> Iterator[Row]:
    for name, sizes in {"Rounds": (16, 100, 512), "Every step": (16, 33, 200, 512)}.items():
        for width in sizes:
            yield _race(f"{name}, width {width}", CADENCES[name]._replace(width=width))


def batches() -> Iterator[Row]:
    for batch in (16, 250, 1024):
        yield _race(f"Every step, batch {batch:,}", EVERY_STEP._replace(batch=batch))


def capacities() -> Iterator[Row]:
    for capacity in (1000, 10**7):
        case, work = f"Every step, capacity {capacity:,}", EVERY_STEP._replace(capacity=capacity)
        yield _race(case, work)
        yield _race(f"{case}, per", work._replace(buffer="per"), "Tianshou")


def environments() -> Iterator[Row]:
    for env in ("Acrobot-v1", "MountainCar-v0"):
        yield _race(f"Every step, {env}", EVERY_STEP._replace(env=env))
    for env in ("CartPole-v1", "LunarLander-v3"):
        work = EVERY_STEP._replace(env=env, overrides=("env.compiled=false",))
        yield _race(f"Every step, Gymnasium's {env}", work, "SB3")
        yield _race(f"Every 4 steps, Gymnasium's {env}", work._replace(update_every=4), "SB3")


def learners() -> Iterator[Row]:
    yield _race("Every step, double DQN", EVERY_STEP._replace(double=True), "Rejax")
    for name, work in CADENCES.items():
        torch = work._replace(overrides=("learner.backend=torch", "device=cpu"))
        yield _race(f"{name}, PyTorch learner", torch, "SB3")
    table = EVERY_STEP._replace(env="FrozenLake-v1", batch=1, capacity=1)
    entries = {"ours": ENTRIES["ours"]}
    yield race("Tabular FrozenLake-v1", table._replace(overrides=("learner=table",)), entries)


def evaluation() -> Iterator[Row]:
    yield _race("Evaluation, MountainCar-v0", Work("evaluate", "MountainCar-v0"))
