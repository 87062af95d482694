# Do three replay rules help TD3? Each task keeps its preset's network, rate and discount, with its
# budget cut short so that the speed of learning shows. Nothing is tuned for a rule.
defaults:
  - override /learner: td3
lookup:
  steps: {pendulum: 12000, mountaincar_continuous: 30000, lunarlander_continuous: 90000}
  eval_every: {pendulum: 1000, mountaincar_continuous: 2500, lunarlander_continuous: 7500}
learner:
  reward_scale: 1  # LAP compares errors with a fixed number
schedule:
  steps: ${lookup.steps.${env.name}}
  eval_every: ${lookup.eval_every.${env.name}}
  eval_episodes: 5
  tests: 1
  test_episodes: 10
judge:
  baseline: uniform
  metric: auc
  max_seeds: 20
hydra:
  sweeper:
    params:
      env: pendulum,mountaincar_continuous,lunarlander_continuous
      buffer: uniform,per_schaul,lap,laber
      seed: auto
