# Ours.
defaults: [minatar, _self_]
steps: 5000000
epsilon: {hold: 5}
