"""Tunes a preset with Optuna, then scores the winner on seeds that the search never saw.

For a grid of values, `tune.keys` does this by itself: see docs/how-to/studies.md.

pip install optuna
python examples/tune.py env=acrobot --trials 10 --seeds 3
"""

import argparse

import optuna

import rl_sweeps

FIRST_TUNING_SEED, FIRST_FRESH_SEED = 1000, 2000
# Each key that is tuned, and the values that it may take.
CHOICES = {
    "learner.lr": [0.001, 0.002, 0.003, 0.005],
    "learner.gamma": [0.99, 0.995],
    "learner.n_step": [2, 3, 5],
    "learner.target_period": [25, 50, 100],
    "learner.double": [False, True],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("overrides", nargs="*")
    parser.add_argument("--outputs", default="outputs")
    parser.add_argument("--trials", type=int, default=10)
    parser.add_argument("--seeds", type=int, default=3, help="per trial")
    parser.add_argument("--fresh-seeds", type=int, default=20, help="for the winner")
    parser.add_argument("--score", default="eval_return", help="a column of the runs")
    parser.add_argument("--direction", default="maximize", choices=["maximize", "minimize"])
    args = parser.parse_intermixed_args()

    def run(params: dict[str, float], first_seed: int, seeds: int, outputs: str):
        chosen = [f"{key}={value}" for key, value in params.items()]
        seed = f"seed=range({first_seed},{first_seed + seeds})"
        return rl_sweeps.sweep([*args.overrides, *chosen, seed, f"outputs='{outputs}'"]).runs

    def score(params: dict[str, float]) -> float:
        # Analysis skips a folder with this ending, so the search's runs never count as evidence.
        runs = run(params, FIRST_TUNING_SEED, args.seeds, f"{args.outputs}/search.draft")
        return runs[args.score].mean(skipna=False)  # NaN, a failed trial, if a run diverged

    def objective(trial: optuna.Trial) -> float:
        return score({key: trial.suggest_categorical(key, own) for key, own in CHOICES.items()})

    # With a seeded sampler, a search that is started again skips the runs that it has stored.
    sampler = optuna.samplers.TPESampler(seed=0, n_startup_trials=6)
    study = optuna.create_study(direction=args.direction, sampler=sampler)
    study.optimize(objective, n_trials=args.trials)
    best = (max if args.direction == "maximize" else min)(study.best_params, {}, key=score)
    print(f"Best: {best or 'the preset as it is'}, with {score(best):.1f} on the tuning seeds.")
    if args.fresh_seeds:
        fresh = run(best, FIRST_FRESH_SEED, args.fresh_seeds, args.outputs)["eval_return"]
        print(f"On {len(fresh)} fresh seeds: median {fresh.median():.1f}, mean {fresh.mean():.1f}.")


if __name__ == "__main__":
    main()
