# @package _global_
# MuJoCo's Hopper, with the true rewards.
defaults:
  - override /network: hopper
  - override /schedule: hopper
  - override /learner: hopper
env:
  id: Hopper-v5
