# Ours. The temperature starts low, to suit the scaled rewards. The low entropy aims at a faster gait.
kind: sac
params: {temperature: 0.05, entropy: -2.5}
