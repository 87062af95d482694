# The values of both algorithms' authors.
defaults:
  - override /network: continuous
  - override /schedule: continuous
learner: {lr: 3e-4, tau: 0.005}
