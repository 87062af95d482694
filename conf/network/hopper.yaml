# Ours. The inputs are the height, four angles, and six velocities.
hidden: [128, 128]
activation: relu
input_centre: [1.3, 0, -0.3, -0.3, 0, 2, 0, 0, 0, 0, 0]
input_scale: [0.2, 0.1, 0.3, 0.4, 0.6, 1, 1.5, 1.5, 2, 3, 5]
