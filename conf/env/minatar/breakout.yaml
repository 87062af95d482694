# @package _global_
# MinAtar's Breakout, with our own agent.
defaults:
  - override /network: minatar
  - override /schedule: minatar_breakout
  - override /learner: minatar_breakout
env:
  id: rl_sweeps.envs.minatar:MinAtarBreakout-v0
  channels: last
