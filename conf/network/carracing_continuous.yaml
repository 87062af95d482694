# Ours.
defaults: [carracing, _self_]
hidden: [192, 128]
features: 64
dueling: false
