# Fujimoto et al., "Addressing Function Approximation Error in Actor-Critic Methods".
kind: td3
