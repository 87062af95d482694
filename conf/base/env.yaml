id: null           # a Gymnasium id, or module:Name-v0 for your own
compiled: false    # use our compiled copy of the environment
top_score: auto    # the best possible return; auto follows the id and the time limit, where known
threshold: auto    # or, with no exact best, the return that counts as success; auto is Gymnasium's
time_limit: null   # the agent's steps per episode; null keeps the environment's own
actions: null      # the actions to choose from; Q-learning needs this if they are continuous
channels: null     # first or last, for an image whose shape does not show where its channels are
wrappers: []       # dotted paths, or {_target_: path, argument: value}
kwargs: {}         # for gymnasium.make
train_kwargs: {}   # added in training only
play_kwargs: {}    # added by rl_sweeps.play only
mask: null         # a key of the info that marks each action as legal (1) or not (0)
penalty: null      # a key of the step's info, taken off the reward in learning only
