# Every rule on three control tasks, with one network size and one budget. The values are ours.
# Each task keeps its preset's input scaling, and how long it holds a random action.
defaults:
  - override /learner: control
lookup:
  # The best of 1e-3, 3e-3 and 1e-2 on seeds 1000 to 1004; docs/results/replay-study.md has the method.
  lr:
    uniform: 3e-3
    per: 3e-3
    per_mean: 1e-2
    per_sum: 1e-2
    per_index: 3e-3
    per_trajectory: 3e-3
    per_schaul: 3e-3
    per_rank: 1e-2
    combined: 1e-2
    lap: 1e-2
    relo: 3e-3
    laber: 3e-3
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
