# Later entries win. Every key and its default is in base/; a group's file changes a few of them.
defaults:
  - base/env@env
  - base/network@network
  - base/buffer@buffer
  - base/schedule@schedule
  - base/learner@learner
  - optional base/sizes@buffer: ${env}  # a preset's capacity and batch, which any group may change
  - base/judge@judge
  - optional base/ranges@judge: ${env}  # a preset's range of returns, where none is built in
  - network: mlp
  - schedule: rounds
  - optional base/kinds@_global_: null  # the defaults that suit the kind of learner, if any differ
  - optional base/tasks@learner: ${env}  # a preset's values for whichever learner is chosen
  - learner: dqn
  - buffer: null  # uniform replay, unless a priority rule is named
  - seed: one
  - optional base/launcher@hydra.launcher: null
  - _self_
  - env: cartpole
  - experiment@_global_: null

# A schedule's own budget applies only if nothing below this point, or typed, gives one.
schedule: {episodes: null, steps: null}

# The sweep as a whole.
lookup: {}              # tables of your own, for other values to read with ${lookup.NAME}
together: []            # swept keys whose values go in pairs: the first with the first, and so on
tune:
  keys: []              # swept keys to tune first, for each variant in each environment
  seeds: 12             # seeds for the values that reach the last round of tuning
threads: 1              # threads for each run; only PyTorch uses more than one
device: auto            # auto, cpu or cuda; auto gives PyTorch a GPU if there is one
outputs: outputs        # the folder for the results
workers: null           # runs at a time; null uses every core
dry_run: false          # list what would run, with its time and memory, and stop
debug: false            # run rules and objectives uncompiled, in this process, for print and pdb
tensorboard: false      # also stream the training series to TensorBoard
checkpoint_seconds: 30  # the least time between a run's checkpoints
runs_per_job: null      # on a cluster; null packs short runs together
