# Ours.
capacity: 1000000
batch_size: 96
