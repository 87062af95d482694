# Ours.
hidden: [64, 64]
activation: relu
input_scale: [1, 1, 4]
