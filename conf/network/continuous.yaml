# The actor's layers and each critic's, as in Haarnoja et al.
hidden: [256, 256]
activation: relu
