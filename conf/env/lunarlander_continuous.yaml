# @package _global_
# LunarLander with continuous engines, and the true rewards.
defaults:
  - override /network: lunarlander_continuous
  - override /schedule: lunarlander_continuous
  - override /learner: td3
env:
  id: LunarLanderContinuous-v3
