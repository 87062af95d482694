"""One run: a setting and a seed in, a stored result out."""

import dataclasses
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from typing import Any

import numpy as np

from rl_sweeps.compiled.jit import announcing_compilation
from rl_sweeps.config.identity import Setting
from rl_sweeps.config.schema import Options
from rl_sweeps.errors import Interrupted
from rl_sweeps.store.runs import RunFiles
from rl_sweeps.training import checkpoint
from rl_sweeps.training.machine import cpu_model, library_versions
from rl_sweeps.training.tensorboard_log import TensorboardLog
from rl_sweeps.training.trainer import Trainer

REPORT_SECONDS = 0.5
CHECKPOINT_SHARE = 0.01  # of the run's time, at most


class Run:
    def __init__(
        self, setting: Setting, files: RunFiles, options: Options, stopping: Callable[[], bool]
    ) -> None:
        self.setting, self.files, self.options, self.stopping = setting, files, options, stopping
        self.progress: dict[str, Any] = {"steps": 0, "share": 0.0, "notes": []}
        self.board: TensorboardLog | None = None
        self.next_report = time.monotonic() + REPORT_SECONDS
        self.next_checkpoint = time.monotonic() + options.checkpoint_seconds

    def complete(self, git_commit: str | None) -> None:
        """Start or resume the run, and store its result. Raises `Interrupted` if told to stop."""
        with ExitStack() as stack:
            message = "Compiling, which takes some seconds. Later starts skip this."
            stack.enter_context(announcing_compilation(lambda: self._note(message)))
            self.trainer = trainer = stack.enter_context(closing(self._resume()))
            self.progress["notes"].append(self._engine())
            if self.options.tensorboard:
                self.board = stack.enter_context(closing(TensorboardLog(self.files.tensorboard)))

            trainer.train(self._pause)
            if self.board:
                self.board.catch_up(trainer.history.series)
            # Testing only swaps in the best weights, and a resumed run would do so again.
            tests = np.zeros((0, 0)) if trainer.ending else trainer.test(self._pause)
            status, cause = trainer.ending or ("finished", None)

            curves = trainer.history.curves() | {"test_return": tests}
            curves |= {f"statistics_{k}": array for k, array in trainer.final_statistics().items()}
            record = self.setting.description | {
                "seed": self.files.seed,
                "status": status,
                "cause": cause,
                "lost_episodes": trainer.history.lost_episodes,
                "spaces": dataclasses.asdict(self.setting.spaces),
                "summary": self._summary(curves),
                "engine": self._engine(),
                "cpu": cpu_model(),
                "libraries": library_versions(self.setting.config),
                "git_commit": git_commit,
            }
            self.files.publish(record, curves, trainer.model.copy_weights())

    def _new_trainer(self) -> Trainer:
        return Trainer(self.setting, self.files.seed, compiled=not self.options.debug)

    def _resume(self) -> Trainer:
        trainer = self._new_trainer()
        if not self.files.checkpoint.exists():
            return trainer
        try:
            checkpoint.restore(self.files.checkpoint, **trainer.state)
        except checkpoint.Unusable as error:
            self._note(f"A checkpoint was unusable, so its run starts again ({error}).")
            trainer.close()
            return self._new_trainer()
        except BaseException:
            trainer.close()
            raise
        if trainer.abandon_lost_episodes():
            self._note("An open episode did not repeat from its seed, so a new one replaces it.")
        return trainer

    def _pause(self) -> None:
        now, stop, trainer = time.monotonic(), self.stopping(), self.trainer
        if stop or now >= self.next_checkpoint:
            checkpoint.save(self.files.checkpoint, **trainer.state)
            cost = time.monotonic() - now
            self.next_checkpoint = now + max(
                self.options.checkpoint_seconds, cost / CHECKPOINT_SHARE
            )
        if stop or now >= self.next_report:
            self.next_report = now + REPORT_SECONDS
            self.progress |= {"steps": trainer.steps, "share": trainer.share_done}
            self.files.report_progress(**self.progress)
            if self.board:
                self.board.catch_up(trainer.history.series)
        if stop:
            raise Interrupted

    def _note(self, message: str) -> None:
        if message not in self.progress["notes"]:
            self.progress["notes"].append(message)
            self.files.report_progress(**self.progress)

    def _engine(self) -> str:
        """Says which path the run takes, so that a slow one is never silent."""
        env = "compiled" if self.trainer.recipe.env.is_compiled else "Gymnasium's"
        learner, text = self.trainer.model.engine, "The loop and the learner are compiled"
        if learner != "compiled":
            text = f"The loop is compiled, the learner is {learner}"
        remarks = [remark for recipe in self.trainer.recipe.walk() for remark in recipe.remarks()]
        if self.options.debug:
            remarks.append("Rules and objectives are uncompiled.")
        return " ".join([f"{text}, and the environment is {env}.", *remarks])

    def _summary(self, curves: dict[str, np.ndarray]) -> dict[str, Any]:
        trainer, history, goal = self.trainer, self.trainer.history, self.setting.config.env.goal
        episodes, tests = curves["episode_return"], curves["test_return"]
        best = history.periodic_at[history.best_evaluation][0] if history.best_weights else None
        can_be_perfect = tests.size and goal is not None
        return {
            "steps": trainer.steps,
            "episodes": len(episodes),
            "updates": trainer.clock.updates,
            "train_return": float(episodes.mean()) if episodes.size else None,
            "eval_return": float(tests.mean()) if tests.size else None,
            "perfect_share": float((tests >= goal).mean()) if can_be_perfect else None,
            "stopped_episode": len(episodes) if trainer.stopped_early() else None,
            "best_step": best,
            "train_seconds": history.train_seconds,
            "eval_seconds": history.eval_seconds,
        }
