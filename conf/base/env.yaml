# The task.
id: null           # a Gymnasium id, or module:Name-v0 for your own
compiled: false    # use our compiled copy of it; CartPole, Acrobot, both MountainCars and
                   # Pendulum have one
top_score: auto    # the best possible return; auto follows the id and the time limit, where known
threshold: auto    # the return that counts as success where there is no exact best; auto is
                   # Gymnasium's
time_limit: null   # the agent's steps per episode; null keeps the environment's own limit
actions: null      # a list of actions to choose from, which lets DQN play a continuous task
channels: null     # first or last, for an image whose shape does not show where its channels are
wrappers: []       # Gymnasium wrappers, as dotted paths or {_target_: path, argument: value}
kwargs: {}         # arguments for gymnasium.make
train_kwargs: {}   # more of those, in training only
play_kwargs: {}    # more of those, in rl_sweeps.play only
mask: null         # a key of the step's info that marks each action as legal (1) or not (0)
penalty: null      # a key of the step's info whose value is taken off the reward, in learning only
