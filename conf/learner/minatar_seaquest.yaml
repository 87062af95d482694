# Ours.
defaults: [minatar, _self_]
params: {temperature: 0.02}
gamma: 0.98
n_step: 3
lr: 1e-3
