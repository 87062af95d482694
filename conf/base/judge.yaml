# How seed=auto decides, and what tuning aims at. None of this changes a run.
baseline: null       # a variant, or a row's whole label; null chooses as compare does
metric: eval_return  # eval_return, train_return, auc or steps_to_threshold
min_effect: null     # the smallest gap that matters; null is a tenth of the range
score_range: null    # [lowest, highest] of the metric; null follows from the environment
return_range: null   # the same for an episode's return, which presets state in base/ranges/
horizon: null        # the steps that count for auc and steps_to_threshold; null is schedule.steps
threshold: null      # the return that steps_to_threshold waits for; null is the environment's
max_seeds: null      # for each variant; null is enough for any spread within the range, up to 1,000
first_seed: 0        # start above any seeds whose results led you to this study
