# Haarnoja et al., "Soft Actor-Critic Algorithms and Applications".
kind: sac
