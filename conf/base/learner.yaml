# "paper" is Menezes et al., and "notebook" the code that they published.
kind: dqn            # dqn, table, sac, td3 or random
backend: auto        # compiled or torch; auto takes the faster
objective: dqn       # munchausen, quantile, categorical, or the path of your own target or loss
params: {}           # the numbers of the objective (docs/objectives.md), or of sac or td3
gamma: 0.99          # discount per step (notebook)
optimizer: adam      # adam (notebook), rmsprop or centred_rmsprop
optimizer_eps: 1e-8  # added to its denominator (PyTorch's default)
lr: 1e-3             # learning rate (notebook)
lr_end: null         # decay it linearly to this over the budget
loss: squared        # squared (paper) or huber
target: soft         # soft: blend after each update (paper, eq. 4); hard: copy now and then
tau: 0.01            # the online network's share in a soft update (notebook)
target_period: 500   # between hard copies (ours)
target_unit: steps   # of that period: steps, updates or episodes
double: false        # the online network chooses the next action
n_step: 1            # rewards summed before bootstrapping
max_grad_norm: null  # clip the gradient to this length
reward_scale: 1      # multiplies rewards in learning; reported returns are never scaled
