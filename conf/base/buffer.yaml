# Experience replay. Equations are the CartPole paper's, and "notebook" is its published code.
capacity: 100000       # transitions that are kept (notebook)
batch_size: 500        # transitions per update, drawn with replacement (notebook)
sampler: null          # uniform, combined, proportional, rank or as_run; null is uniform,
                       # or proportional if a priority, bonus or rule is named
large_batch: 1         # draw this many batches, and thin them to one by their present signals
by_slope: false        # thin them by the loss's slope instead, which the Huber loss caps at 1
signal: error          # what a rule is told of each transition: error (δ) or reducible_loss
priority: null         # a function from signals to priorities; null is (|δ| + floor)^alpha
bonus: null            # a function that raises the priorities of a top-score episode
rule: null             # a class, for a rule that keeps numbers, reads episodes or draws by itself
alpha: 0.6             # how strongly errors count; 0 is uniform replay (eq. 6; notebook)
floor: 1e-6            # added to each error, so that no priority is zero (eq. 6; ours)
increment: null        # the size of the bonus; a rule that takes it needs a value
params: {}             # further numbers for your own rule
first_priority: 1      # new transitions enter at the highest priority so far, which starts at this
beta: 1                # how far importance weights undo the priorities, from 0 to 1 (eq. 8; paper)
beta_end: null         # move beta linearly to this over the budget
scale_weights: false   # divide a batch's weights by their maximum
stratified: false      # draw once from each of batch_size equal shares of the total priority
as_run:
  boost: null          # for that sampler: set last_slots or top_episodes to the increment
  summed_loss: false   # sum the batch's losses in place of their mean
