# Ours.
defaults: [minatar, _self_]
steps: 8000000
