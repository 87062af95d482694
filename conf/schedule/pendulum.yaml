# Ours.
steps: 32000
warmup: 500
update_every: 1
updates: 1
