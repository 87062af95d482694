# When to act, learn and test. "Paper" is the CartPole paper, and "notebook" its published code.
episodes: 10000       # the budget in episodes (paper); it does not apply if you set only steps
steps: null           # the budget in environment steps, counted over all envs
envs: 1               # copies of the environment that act as one batch
warmup: 0             # steps before the first update
update_every: 500     # steps between rounds of updates (notebook)
updates: 10           # updates in each round (notebook)
epsilon:
  decay: exponential  # how ε, the chance of a random action, falls: exponential (paper), linear,
                      # or constant at start
  start: 1            # ε at first (notebook)
  end: 0.001          # ε in the end (notebook)
  rate: 0.002         # of the exponential decay, per step (ours)
  steps: 10000        # the length of the linear decay (ours)
  random_steps: 0     # ε is 1 for this many steps, whatever the decay
  delay: 0            # steps before the decay begins
  hold: 1             # a random action is held for 1 to this many steps, chosen uniformly
noise:
  scale: 0.1          # the standard deviation of td3's exploration, for actions from −1 to 1
  correlation: 0      # of sac's and td3's noise with the step before, in the warm-up too;
                      # raise it for tasks that need momentum
tests: 10             # greedy tests of the final network (paper)
test_episodes: 100    # episodes in each test (paper)
eval_every: null      # steps between greedy evaluations in training; 5,000 if one is needed
eval_episodes: 10     # episodes in each such evaluation (ours)
early_stop: false     # stop once their mean reaches the top score or threshold
keep_best: false      # test and store the network that did best in them
