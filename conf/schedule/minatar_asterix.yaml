# Ours.
defaults: [minatar, _self_]
steps: 5500000
