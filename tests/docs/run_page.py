"""python -m tests.docs.run_page PAGE: carry out a page's examples in order, with tiny runs.

A block whose first line is a comment with a file's name is that file. Each command is checked as
it is written, and then shortened.
"""

import re
import runpy
import shlex
import sys
from pathlib import Path

from rl_sweeps.config import expansion
from rl_sweeps.sweeping import execute, pool

ROOT = Path(__file__).parents[2]
SHORT = [
    *("schedule.steps=200", "schedule.warmup=160", "buffer.capacity=1000", "buffer.batch_size=8"),
    *("schedule.eval_every=100", "schedule.eval_episodes=1", "env.time_limit=20"),
    *("schedule.tests=2", "schedule.test_episodes=1", "judge.max_seeds=2", "tune.seeds=1"),
]
SHORTER_OPTIONS = {"rl_sweeps.play": ["--episodes", "2"], "examples/tune.py": ["--trials", "1"]}
MOST_SETTINGS = 6
# These need a cluster, another package, the reader's own environment, or an answer to a question.
NOT_RUN = "submitit_slurm", "minigrid:", "env=atari", "mazes:", " forget "
check_and_expand = expansion.expand


def shortened(overrides, config_dirs=(), multirun=True):
    whole = check_and_expand(overrides, config_dirs, multirun)
    swept = {each.partition("=")[0] for each in overrides if "," in each}
    changes = [each for each in SHORT if each.partition("=")[0] not in swept]
    if len(whole.settings) > MOST_SETTINGS and "buffer" not in swept:
        changes.append("buffer=uniform,per_schaul")
    if len(seeds := whole.settings[0][1]) > 2:
        changes.append(f"seed={seeds[0]},{seeds[1]}")
    return check_and_expand([*overrides, *changes], config_dirs)


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def file_named_by(block):
    named = re.match(r"# ([\w/]+\.(?:py|yaml|csv))\b", block)
    return named and Path(named[1])


def run_line(line):
    words = shlex.split(line, comments=True)
    if words[:1] == ["make"]:
        assert re.search(rf"^\.PHONY:.* {words[1]}\b", (ROOT / "Makefile").read_text(), re.M)
    if words[:1] != ["python"] or words[2] == "venv":
        return
    if any(word in line for word in NOT_RUN):
        return
    if "RUN_DIR" in words:
        latest = max(Path("outputs").rglob("run.json"), key=lambda path: path.stat().st_mtime)
        words[words.index("RUN_DIR")] = str(latest.parent)
    is_module = words[1] == "-m"
    program, *arguments = words[2:] if is_module else words[1:]
    sys.argv = [program, *arguments, *SHORTER_OPTIONS.get(program, [])]
    print("$", line, flush=True)
    (runpy.run_module if is_module else runpy.run_path)(program, run_name="__main__")


def main(page):
    expansion.expand = shortened
    execute.run_locally = lambda jobs, _, *callbacks: pool.run_here(jobs, *callbacks)
    sys.path.insert(0, str(Path.cwd()))
    names = {}
    for language, block in blocks(page):
        if path := file_named_by(block):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(block, encoding="utf-8")
        elif language == "python":
            exec(block, names)
        elif language == "sh":
            for line in block.replace("\\\n", "").splitlines():
                run_line(line)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
