# Ours.
lr: 1e-3
lr_end: 0
gamma: 0.99
tau: 0.01
n_step: 3
