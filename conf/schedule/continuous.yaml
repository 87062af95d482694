# @package _global_
# For sac and td3. The budget, the warm-up and the tests are ours, and the rest Haarnoja et al.'s.
schedule:
  steps: 100000
  warmup: 1000     # steps
  update_every: 1  # step
  updates: 1
  test_episodes: 10
buffer:
  capacity: 1000000
  batch_size: 256
