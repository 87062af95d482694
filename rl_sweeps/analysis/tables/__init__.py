"""The table of means and verdicts, and its formats."""
