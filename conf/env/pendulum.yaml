# @package _global_
# Pendulum, with the true rewards.
defaults:
  - override /network: pendulum
  - override /schedule: pendulum
  - override /learner: sac
env:
  id: Pendulum-v1
  compiled: true
