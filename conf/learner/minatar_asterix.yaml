# Ours.
defaults: [minatar, _self_]
lr: 3e-4
