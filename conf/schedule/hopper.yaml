# Ours.
steps: 1000000
warmup: 10000
update_every: 1
updates: 1
test_episodes: 10
