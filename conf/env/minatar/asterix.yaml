# @package _global_
# MinAtar's Asterix, with our own agent.
defaults:
  - override /network: minatar
  - override /schedule: minatar_asterix
  - override /learner: minatar_asterix
env:
  id: rl_sweeps.envs.minatar:MinAtarAsterix-v0
  channels: last
