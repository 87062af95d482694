# Ours. At a higher temperature, standing still pays better than trying.
kind: sac
params: {temperature: 0.01}
