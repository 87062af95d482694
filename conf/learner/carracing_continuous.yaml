# Ours. The temperature starts low, to suit the scaled rewards.
kind: sac
params: {temperature: 0.1}
