# Ours. The temperature starts low, to suit the scaled rewards. Little entropy gives a faster gait.
kind: sac
params: {temperature: 0.05, entropy: -2.5}
