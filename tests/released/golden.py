"""Small results that show when a change alters what a config computes.

After raising a version, or adding a case, run `python -m tests.released.golden`. It adds the
results of new identities, and never replaces those of an identity that it has.
"""

import json
from pathlib import Path

import numpy as np

from tests.support import setting, trained

FILE = Path(__file__).with_name("golden.json")
SHORT = (
    "schedule.steps=400 schedule.warmup=20 schedule.update_every=10 schedule.updates=1 "
    "schedule.eval_every=null schedule.keep_best=false schedule.tests=1 schedule.test_episodes=2 "
    "network.hidden=[8,8] buffer.batch_size=8 buffer.capacity=150 device=cpu"
)
BUFFERS = (
    "uniform per per_mean per_sum per_index per_trajectory per_schaul per_rank pser reaper lap "
    "relo laber as_run/per as_run/per_mean as_run/per_sum as_run/per_index as_run/per_trajectory"
)
CASES = [
    *(f"buffer={name} env.top_score=15" for name in BUFFERS.split()),
    "buffer=combined schedule.updates=2",
    "buffer=ere buffer.params.least=20 buffer.params.cycle=9",
    *(f"learner.objective={name}" for name in ("munchausen", "quantile", "categorical")),
    "learner=stable network.activation=relu network.dueling=true learner.target_period=5",
    "learner.optimizer=rmsprop learner.max_grad_norm=0.1 schedule.envs=3",
    "schedule.epsilon.hold=9",
    "learner=random",
    "learner.backend=torch",
    "learner.backend=torch learner=stable buffer=relo learner.target_period=5",
    "env=acrobot schedule.epsilon.hold=1 env.time_limit=60",
    "env=mountaincar schedule.epsilon.hold=1 env.time_limit=60",
    "env=gym env.id=CartPole-v1",
    "env=cliffwalking env.time_limit=30",
    "env=carracing env.time_limit=10 schedule.steps=48 schedule.envs=2",
    "env=carracing env.time_limit=10 schedule.steps=48 schedule.envs=2 learner.backend=torch",
    "learner.optimizer=centred_rmsprop",
    "env=gym env.id=Pendulum-v1 learner=sac",
    "env=gym env.id=Pendulum-v1 env.compiled=true learner=td3 schedule.noise.correlation=0.5",
]


def identity(case):
    return setting(*SHORT.split(), *case.split()).description["setting"]


def measure(case):
    trainer = trained(*SHORT.split(), *case.split(), seed=1)
    curves = trainer.history.curves()
    return {
        "returns": curves["episode_return"].tolist(),
        "tests": trainer.test(lambda: None).ravel().tolist(),
        "losses": np.nan_to_num(curves["series_loss"]).tolist(),
        "ages": np.nan_to_num(curves["series_replay_age"]).tolist(),
        "weights": [float(np.abs(w).sum()) for w in trainer.model.copy_weights().values()],
    }


if __name__ == "__main__":
    old = json.loads(FILE.read_text()) if FILE.exists() else {}
    names = {identity(case): case for case in CASES}
    results = {
        name: old.get(name) or {"case": case} | measure(case) for name, case in names.items()
    }
    lines = [f"{json.dumps(name)}: {json.dumps(result)}" for name, result in results.items()]
    FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n")
