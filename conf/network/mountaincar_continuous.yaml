# Ours.
hidden: [64, 64]
activation: relu
input_centre: [-0.3, 0]
input_scale: [0.5, 0.03]
