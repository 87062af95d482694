# "paper" is Menezes et al., and "notebook" the code that they published.
episodes: 10000       # the budget (paper); giving steps instead lifts it
steps: null           # the budget in environment steps, over all envs
envs: 1               # environments that act as one batch
warmup: 0             # steps before the first update
update_every: 500     # steps between rounds of updates (notebook)
updates: 10           # per round (notebook)
epsilon:
  decay: exponential  # exponential (paper, eq. 5), linear, or constant at start
  start: 1            # (notebook)
  end: 0.001          # (notebook)
  rate: 0.002         # λ of the exponential decay, per step (ours)
  steps: 10000        # length of the linear decay (ours)
  random_steps: 0     # ε is 1 for this many steps, whatever the decay
  delay: 0            # steps before the decay begins
  hold: 1             # a random action is held for 1 to this many steps, chosen uniformly
noise:                # how sac and td3 explore; in the warm-up, they act at random
  scale: 0.1          # td3's standard deviation, for actions from −1 to 1 (Fujimoto et al.)
  correlation: 0      # with the step before
tests: 10             # greedy tests of the final network (paper)
test_episodes: 100    # per test (paper)
eval_every: null      # steps between greedy evaluations in training; 5,000 if one is needed
eval_episodes: 10     # per such evaluation (ours)
early_stop: false     # stop once their mean reaches the top score or threshold
keep_best: false      # test and store the network that did best in them
