"""Stored runs as DataFrames, tables, verdicts, figures and reports. Imports no training code."""

# SciPy's statistics and Matplotlib are slow to import, and a table needs neither.
lazy from rl_sweeps.analysis.comparing.comparison import compare
lazy from rl_sweeps.analysis.loading import load
lazy from rl_sweeps.analysis.reporting import report
lazy from rl_sweeps.analysis.results import Results
lazy from rl_sweeps.analysis.tables.latex import latex
lazy from rl_sweeps.analysis.tables.summary import table

__all__ = ["Results", "compare", "latex", "load", "report", "table"]
