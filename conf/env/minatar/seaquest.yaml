# @package _global_
# MinAtar's Seaquest, with our own agent.
defaults:
  - override /network: minatar
  - override /schedule: minatar_seaquest
  - override /learner: minatar_seaquest
env:
  id: rl_sweeps.envs.minatar:MinAtarSeaquest-v0
  channels: last
