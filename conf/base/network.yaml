# The Q-network, or the actor and each critic. "Notebook" is the CartPole paper's published code.
hidden: [128, 128]  # units in each dense layer (notebook)
activation: tanh    # tanh (notebook) or relu
dueling: false      # end in a state value and an advantage for each action
convs: []           # [channels, kernel, stride, padding] of each convolution, before the dense layers
features: 64        # for sac and td3: the outputs of an image's encoder
module: null        # the dotted path of your own torch.nn.Module, which replaces all of the above
kwargs: {}          # arguments for that module
input_centre: 0     # the network sees (observation − centre) / scale; a number, or one per input
input_scale: null   # that scale; null is 255 for pixels, and otherwise 1
