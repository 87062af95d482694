# Ours. A step is one decision.
steps: 900000
envs: 16
warmup: 3000     # steps
update_every: 8  # steps
updates: 1
keep_best: true
eval_every: 90000  # steps
eval_episodes: 50
test_episodes: 10
