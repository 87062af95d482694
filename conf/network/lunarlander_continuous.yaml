# Ours.
hidden: [128, 128]
activation: relu
