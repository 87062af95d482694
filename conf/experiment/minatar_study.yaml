# Uniform replay and the three rules whose papers report on MinAtar, with each game's preset cut
# short. The values are ours. Nothing is tuned for a rule.
schedule:
  steps: 600000  # frames
  epsilon: {steps: 100000}
  tests: 3
hydra:
  sweeper:
    params:
      env: >-
        minatar/asterix,minatar/breakout,minatar/freeway,minatar/seaquest,minatar/space_invaders
      buffer: uniform,per_schaul,relo,laber
      seed: range(12)
