# The top is ours, as a scale for min_effect. A run that scores more still counts in full.
return_range: [0, 250]
