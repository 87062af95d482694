from types import SimpleNamespace

from rl_sweeps.config.expansion import expand
from rl_sweeps.sweeping import display
from rl_sweeps.sweeping.execute import list_jobs


def test_the_time_left_allows_for_longer_runs(monkeypatch, capsys):
    clock = SimpleNamespace(monotonic=lambda: 0.0)
    monkeypatch.setattr(display, "time", clock)
    monkeypatch.delitem(display.sys.modules, "ipykernel", raising=False)
    short, long = list_jobs(expand(["schedule.steps=10000000,90000000"]))
    shown = display.Display([short, long])
    short.files.report_progress(steps=10_000_000, share=1.0, notes=[])
    clock.monotonic = lambda: 200.0
    shown.watch([short, long])
    assert "29:" in capsys.readouterr().err.split(", ")[-1]  # nine times 200 s, less the tests
