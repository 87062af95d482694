import re
import shutil
from pathlib import Path

import pytest

from docs import list_keys
from rl_sweeps.config.schema import Config, Options, Study
from rl_sweeps.config.section import Section
from tests.analysis.made_up import store
from tests.docs.run_page import ROOT, blocks
from tests.support import command

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*/*.md"))]
WITH_EXAMPLES = [page for page in PAGES if {"sh", "python"} & set(dict(blocks(page)))]
# These analyse what the reader has trained already.
NEED_RUNS = "analysis", "compare", "paper"


def name(page):
    return page.relative_to(ROOT).as_posix()


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.S)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    targets = re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose(page))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in targets]


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=name)
def test_a_pages_examples_run(page):
    shutil.copytree(ROOT / "examples", "examples")
    shutil.copytree(ROOT / "analysis/results", "analysis/results")
    if page.stem in NEED_RUNS:
        scores = [100.0, 200.0, 400.0]
        curves = [[score / 2, score] for score in scores]
        for buffer in ("uniform", "per_schaul", "per_sum"):
            store([f"buffer={buffer}", "schedule.eval_every=50"], scores, periodic=curves)
        Path("scores.csv").write_text("variant,score\ndqn,1\ndqn,2\nours,3\nours,5\n")
    command(page, module="tests.docs.run_page")


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_somewhere(page):
    for target, anchor in links(page):
        assert target.exists(), target
        assert not anchor or anchor in anchors(target), (target, anchor)


def test_the_readme_lists_every_page():
    assert set(PAGES[1:]) <= {target for target, _ in links(PAGES[0])}


def keys_of(section):
    for key, field in section.model_fields.items():
        if isinstance(field.annotation, type) and issubclass(field.annotation, Section):
            yield from (f"{key}.{inner}" for inner in keys_of(field.annotation))
        else:
            yield key


def test_the_reference_describes_every_key():
    page = list_keys.PAGE.read_text(encoding="utf-8")
    assert page == list_keys.page(), "run python -m docs.list_keys"
    described = set(re.findall(r"^\| `(.*?)` \| `.*` \| \S.* \|$", page, re.M))
    keys = {key for section in (Config, Options, Study) for key in keys_of(section)}
    assert described == keys - {"env.name", "buffer.name"} | {"together"}
