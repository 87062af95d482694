# Ours.
defaults: [carracing, _self_]
hidden: [128, 128]
features: 48
dueling: false
