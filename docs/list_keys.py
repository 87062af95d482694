"""python -m docs.list_keys: write reference/keys.md from the comments in conf/."""

import re
from collections.abc import Iterator
from pathlib import Path

from rl_sweeps.presets import SECTIONS

ROOT = Path(__file__).parents[1]
PAGE = ROOT / "docs/reference/keys.md"
TOP_LEVEL = "# The sweep as a whole."  # in config.yaml, the keys begin at this comment

INTRODUCTION = """\
<!-- Written by `python -m docs.list_keys` from the comments in conf/. Edit those. -->
# Every key

These are the defaults, which a preset or a group's file may change. Add `--cfg job` to a command to
see the values that it would use. [Configuration](configuration.md) has the groups, `seed`, and
which value wins.

`env.name` and `buffer.name` label the runs, and are the chosen files' names unless you set them.
The keys under `hydra.launcher` are in [Run on a cluster](../how-to/clusters.md#jobs).
"""


def described_keys(lines: list[str], prefix: str) -> Iterator[list[str]]:
    """Each key with its default and its comment, which may go on in the lines below."""
    text = re.sub(r"\n +#", "", "\n".join(lines))
    parent = ""
    for line in text.splitlines():
        setting, _, meaning = line.partition(" # ")
        name, _, default = (part.strip() for part in setting.partition(":"))
        if not default:
            parent = f"{name}."
            continue
        yield [prefix + (parent if line.startswith(" ") else "") + name, default, meaning]


def section(title: str, text: str, prefix: str) -> str:
    heading, *lines = text.splitlines()
    rows = [
        f"| `{key}` | `{default}` | {as_text(meaning)} |"
        for key, default, meaning in described_keys(lines, prefix)
    ]
    table = "\n".join(["| Key | Default | Meaning |", "| --- | --- | --- |", *rows])
    return f"## {title}\n\n{heading.removeprefix('# ')}\n\n{table}\n"


def as_text(comment: str) -> str:
    return re.sub(r"([|$]|\b_)", r"\\\1", comment)


def page() -> str:
    def read(name: str) -> str:
        return (ROOT / f"conf/{name}.yaml").read_text(encoding="utf-8")

    sections = [
        section(f"`{name}`", read(f"base/{name}"), f"{name}.") for name in (*SECTIONS, "judge")
    ]
    top_level = TOP_LEVEL + read("config").partition(TOP_LEVEL)[2]
    return "\n".join([INTRODUCTION, *sections, section("Other keys", top_level, "")])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
