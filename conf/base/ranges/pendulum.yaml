# Hanging still for 200 steps costs 1,974. Spinning fast can cost more.
return_range: [-2000, 0]
