# @package _global_
# MountainCar with a continuous throttle, and the true rewards.
defaults:
  - override /network: mountaincar_continuous
  - override /schedule: mountaincar_continuous
  - override /learner: mountaincar_continuous
env:
  id: MountainCarContinuous-v0
  compiled: true
