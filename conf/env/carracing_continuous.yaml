# @package _global_
# CarRacing with continuous steering and a pedal. Every value is ours.
defaults:
  - override /network: carracing_continuous
  - override /schedule: carracing_continuous
  - override /learner: carracing_continuous
env:
  id: rl_sweeps.envs.carracing:PixelCarRacing-v0
  kwargs: {renderer: fast, size: 32, repeat: 4, stack: 2, pedal: true}
  train_kwargs: {patience: 20, grass_penalty: 3, off_road_penalty: 10, truncate_laps: true}
  play_kwargs: {renderer: stock}
  penalty: penalty
