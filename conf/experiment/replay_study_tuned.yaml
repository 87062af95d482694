# The replay study with three more rules, a learning rate tuned for each rule on each task, and as
# many seeds as each comparison takes.
defaults:
  - replay_study
  - _self_
tune:
  keys: [learner.lr]
judge:
  baseline: uniform
  metric: auc
  max_seeds: 120
  first_seed: 30  # the replay study's seeds have been read
hydra:
  sweeper:
    params:
      buffer: >-
        uniform,per,per_mean,per_sum,per_index,per_trajectory,
        per_schaul,per_rank,combined,lap,relo,laber,ere,pser,reaper
      learner.lr: 3e-4,1e-3,3e-3,1e-2,3e-2,1e-1
      seed: auto
