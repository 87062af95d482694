"""Rules and objectives as a user might write them, most of them wrongly."""

import numpy as np

SEEN = {}


def spy(
    errors, rewards, ages, replays, priorities, terminals, q_values, states, next_states, actions,
    progress,
):  # fmt: skip
    SEEN.update(locals())
    return 1.0


def everything(
    errors, rewards, ages, replays, priorities, terminals, q_values, states, next_states, actions,
    progress,
):  # fmt: skip
    stored = rewards + ages + 2 * replays + priorities / 2 + terminals + 3 * actions
    return np.abs(errors) + stored + q_values + states[:, 0] + 2 * next_states[:, 1] + progress


def shadowing(errors, rewards, progress=3.0):
    return rewards + progress


class Restless:
    """Has every kind of state that a checkpoint must hold."""

    interval = 7

    def __init__(self, capacity, state_size, random):
        self.noise, self.calls = np.zeros(capacity), 0
        self.state = random.standard_normal(state_size)

    def on_arrival(self, slot, random):
        self.noise[slot] = random.random(1)[0]

    def priority(self, errors, slots, states):
        self.calls += 1
        self.state[0] += states[0, 0]
        return np.abs(errors) + self.noise[slots] + abs(self.state[0]) + self.calls % 3

    def on_interval(self, buffer):
        buffer.recompute(buffer.all_slots()[:20])

    def log(self, buffer):
        return {"calls": self.calls} | ({"late": buffer.size()} if buffer.size() > 300 else {})


class Greedy:
    """Draws by present errors, as LaBER does."""

    def draw(self, batch_size, buffer, random):
        slots = buffer.all_slots()
        sizes = np.abs(buffer.errors(slots))
        chosen = random.weighted(sizes, batch_size)
        return slots[chosen], 1 / sizes[chosen]


class Reckless:
    """Reaches out of range in the way that `how` picks."""

    def __init__(self):
        self.few = np.zeros(3)

    def on_update(self, slots, buffer, how):
        far = slots + 10**9
        if how == 0:
            self.few[far[0]] = 1.0
        elif how == 1:
            self.few[0] = self.few[far].sum()
        elif how == 2:
            self.few[far] = 1.0
        elif how == 3:
            self.few[0] = self.few[np.ones(10**6) > 0].sum()
        elif how == 4:
            self.few[0] = np.take_along_axis(self.few, far, 0).sum()
        elif how == 5:
            self.few[0] = np.take(self.few, far).sum()
        elif how == 6:
            buffer.set_priorities(-far, 1.0)
        elif how == 7:
            buffer.recompute(far)
        elif how == 8:
            self.few[0] = len(buffer.episode(buffer.size()))
        for i in range(len(slots)):  # the engine's own slots must not change
            slots[i] = far[i]


class DrawsTheUnstored:
    def draw(self, batch_size, buffer):
        return np.full(batch_size, buffer.size()), 1.0


class ForgetsTheWeights:
    def draw(self, batch_size):
        return np.zeros(batch_size, np.int64)


class Misspelt:
    def on_arival(self, slot):
        pass


class KeepsAList:
    def __init__(self):
        self.seen = []

    def on_arrival(self, slot):
        self.seen.append(slot)


class Truncates:
    def __init__(self):
        self.total = 0

    def on_update(self, errors):
        self.total += errors.mean()


class Rebinds:
    def __init__(self):
        self.sums = np.zeros(3)

    def on_arrival(self):
        self.sums = self.sums + 1


class NeverDue:
    def on_interval(self):
        pass


class LogsText:
    def log(self):
        return {"mood": "good"}


class Unheard:
    def on_arrival(self):
        pass

    def update_priorities(self, errors):
        pass


class Chooses:
    def draw(self, batch_size, random):
        return random.choice(3, batch_size), 1.0


class Slices:
    def on_update(self, slots, some=2):
        slots[:some].sum()


class Sums:
    """Uses single slots, shapes and whole numbers."""

    def __init__(self, random, state_size, gamma, rows: int = 3):
        self.table, self.gamma = random.standard_normal((rows, state_size)), gamma

    def on_arrival(self, slot, buffer, random, row: int = 1):
        self.table[row] = buffer.states(slot) + buffer.rewards(slot)
        self.table[0, 0] = random.random() + random.integers(5, 6)

    def on_episode_end(self, episode, buffer):
        buffer.recompute(episode)

    def priority(self, errors, gamma):
        return np.abs(errors).sum() * gamma / self.gamma


def by_reward(rewards):
    return np.abs(rewards)


def mean_target(reward, next_q):
    return reward + next_q.mean()


def misnamed(errors, reward):
    return reward


def signed(errors):
    return errors


def rooted(errors):
    return np.sqrt(errors)


def short(errors):
    return np.abs(errors[1:])


def silent(errors):
    np.abs(errors)


def typo(errors):
    return np.abs(eror)  # noqa: F821


def exotic(errors):
    return np.abs(errors) + len(np.__version__.encode())


def dice(errors):
    return np.random.rand(len(errors)) if errors[0] > 99 else 1.0


def unchecked(errors):
    return abs(errors.flat[0])


def misnamed_target(rewards):
    return rewards


def vector_target(reward, next_q):
    return reward + next_q


def undefined_loss(error):
    return np.log(error)


def effort(errors, action_vectors):
    return np.abs(action_vectors).sum(1)


def by_action(errors, actions):
    return 1.0 + actions
