# The algorithm. "Paper" is the CartPole paper, and "notebook" its published code.
kind: dqn            # dqn, table, sac, td3 or random
backend: auto        # compiled or torch; auto takes the faster for this network
objective: dqn       # dqn, munchausen, quantile, categorical, or the path of your target or loss
params: {}           # the numbers of that objective, or of sac or td3
gamma: 0.99          # the discount per step (notebook)
optimizer: adam      # adam (notebook), rmsprop or centred_rmsprop
optimizer_eps: 1e-8  # added to the optimiser's denominator (PyTorch's default)
lr: 1e-3             # the learning rate (notebook)
lr_end: null         # move the learning rate linearly to this over the budget
loss: squared        # squared (paper), or huber with a threshold of 1
target: soft         # the target network: soft blends after each update (paper); hard copies
tau: 0.01            # the online network's share in a soft update (notebook)
target_period: 500   # the time between hard copies (ours)
target_unit: steps   # of that time: steps, updates or episodes
double: false        # double DQN: the online network chooses the next action
n_step: 1            # rewards that are summed before bootstrapping
max_grad_norm: null  # clip the gradient to this length
reward_scale: 1      # multiplies rewards in learning; reported returns are never scaled
