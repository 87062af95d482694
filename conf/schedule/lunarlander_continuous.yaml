# Ours.
steps: 240000
warmup: 5000
update_every: 2
updates: 1
test_episodes: 10
