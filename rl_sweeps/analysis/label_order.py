"""The order in which tables and figures list settings."""

import re
from typing import Any

from rl_sweeps.analysis.published import VARIANTS
from rl_sweeps.labels import Label


def label_order(label: Label) -> tuple[Any, ...]:
    """Numbers sort by value, and the paper's variants in the paper's order."""
    condition = [(key, _natural(value)) for key, value in label.shown]
    rank = VARIANTS.index(label.variant) if label.variant in VARIANTS else len(VARIANTS)
    return label.env, condition, rank, label.variant


def _natural(value: str) -> list[Any]:
    """A value, such as [64,64], in pieces that sort as numbers where they are."""
    pieces = re.split(r"((?<!\w)-?\d+\.?\d*(?:e[-+]?\d+)?)", value)
    return [float(piece) if place % 2 else piece for place, piece in enumerate(pieces)]
