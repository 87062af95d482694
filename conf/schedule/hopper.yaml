# Ours.
steps: 900000
warmup: 10000
update_every: 1
updates: 1
keep_best: true
eval_every: 30000  # steps
eval_episodes: 10
test_episodes: 10
