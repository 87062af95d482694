# Ours. A step is one frame.
steps: 2000000
envs: 16
warmup: 5000      # steps
update_every: 16  # steps
updates: 1
epsilon: {decay: linear, start: 1, end: 0.01, steps: 250000}
tests: 10
test_episodes: 10
