# "notebook" marks values from the code that the CartPole paper's authors published.
hidden: [128, 128]  # units per layer (notebook)
activation: tanh    # tanh (notebook) or relu
dueling: false      # a head of advantages and a state value
convs: []           # [channels, kernel, stride, padding] per layer, before the hidden ones
features: 64        # for sac and td3: what an image's encoder hands to the actor and the critics
module: null        # dotted path of your own torch.nn.Module, which replaces all of the above
kwargs: {}          # for that module
input_centre: 0     # any network sees (observation − centre) / scale; a number, or one per input
input_scale: null   # null is 255 for pixels, and otherwise 1
