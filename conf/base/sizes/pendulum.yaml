# Ours.
capacity: 100000
batch_size: 64
