# Ours.
capacity: 200000
batch_size: 96
