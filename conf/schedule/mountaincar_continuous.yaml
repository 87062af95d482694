# Ours.
steps: 80000
warmup: 5000
update_every: 1
updates: 1
noise: {scale: 0.3, correlation: 0.9}
test_episodes: 10
