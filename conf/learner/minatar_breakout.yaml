# Ours.
defaults: [minatar, _self_]
objective: dqn
double: true
lr: 1e-3
