# Every rule on three control tasks, with one network size and one budget. The values are ours.
# Each task keeps its preset's input scaling, and how long it holds a random action.
defaults:
  - override /learner: control
network: {hidden: [64, 64], activation: relu, dueling: false}
buffer: {capacity: 100000, batch_size: 48}
learner:
  reward_scale: 1  # some rules compare errors with fixed numbers
  lr: ${oc.select:lookup.lr.${buffer.name},3e-3}
  target_period: 100  # updates
schedule:
  steps: 60000
  warmup: 1000     # steps
  update_every: 4  # steps
  updates: 1
  epsilon: {decay: linear, start: 1, end: 0.02, steps: 15000}
  keep_best: false
  eval_every: 3000  # steps
  eval_episodes: 16
  test_episodes: 10
hydra:
  sweeper:
    params:
      env: cartpole,acrobot,mountaincar
      buffer: >-
        uniform,per,per_mean,per_sum,per_index,per_trajectory,
        per_schaul,per_rank,combined,lap,relo,laber
      seed: range(30)
