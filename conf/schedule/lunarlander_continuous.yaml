# Ours.
steps: 600000
warmup: 5000
update_every: 2
updates: 1
noise: {scale: 0.2}
test_episodes: 10
