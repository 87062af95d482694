"""Each function or method that a rule can have, and what it can name as arguments.

The expressions are those of a caller from `plugins/calls.py`.
"""

from typing import NamedTuple

STORED = ("rewards", "ages", "replays", "priorities", "terminals", "actions", "action_vectors")
OF_A_BATCH = {name: f"self.buffer.{name}(batch.slots[: batch.filled])" for name in STORED} | {
    "q_values": "copied(batch.q_values, batch.filled)",
    "states": "self.buffer._numbers(batch.s_tm1[: batch.filled])",
    "next_states": "self.buffer._numbers(batch.s_t[: batch.filled])",
}
OF_THE_RUN = {"progress": "self.clock.progress()", "gamma": "self.buffer._storage.gamma"}
FOR_CLASSES = {"buffer": "self.buffer", "random": "self.random"}
FIRST_ARGUMENTS = {
    "the signals": "copied(batch.signals, batch.filled)",
    "the distances": "copied(distances, len(distances))",
}


class Hook(NamedTuple):
    header: str  # of the method that calls it
    offered: dict[str, str]
    given: tuple[str, ...] = ()  # its first argument, whatever it calls that
    afterwards: str = ""  # what becomes of its `result`


PRIORITY = Hook(
    "priority(self, batch, priorities)",
    OF_A_BATCH | OF_THE_RUN,
    given=("the signals",),
    afterwards="deliver(as_vector(result), priorities)",
)
BONUS = Hook(
    "bonus(self, distances)",
    OF_THE_RUN,
    given=("the distances",),
    afterwards="deliver(as_vector(result), distances)",
)

_ALWAYS = OF_THE_RUN | FOR_CLASSES
_SLOTS = {"slots": "copied(batch.slots, batch.filled)"}
METHODS = {
    "priority": PRIORITY._replace(offered=_SLOTS | OF_A_BATCH | _ALWAYS),
    "on_arrival": Hook("on_arrival(self, slot)", {"slot": "slot"} | _ALWAYS),
    "on_episode_end": Hook(
        "on_episode_end(self, slot, top)",
        {"episode": "self.buffer.episode(slot)", "top_score": "top"} | _ALWAYS,
    ),
    "on_update": Hook(
        "on_update(self, batch)",
        _SLOTS
        | {
            "errors": "copied(batch.errors, batch.filled)",
            "signals": "copied(batch.signals, batch.filled)",
        }
        | {"weights": "copied(batch.weights, batch.filled)"}
        | OF_A_BATCH
        | _ALWAYS,
    ),
    "on_interval": Hook("on_interval(self)", _ALWAYS),
    "draw": Hook(
        "draw(self, batch)",
        {"batch_size": "len(batch.slots)"} | _ALWAYS,
        afterwards="self.buffer._take_draw(result, batch)",
    ),
}
# These two are never compiled.
LOG = Hook("log(self)", OF_THE_RUN | {"buffer": "self.buffer"})
FOR_INIT = ("capacity", "batch_size", "state_size", "action_count", "gamma", "random")
