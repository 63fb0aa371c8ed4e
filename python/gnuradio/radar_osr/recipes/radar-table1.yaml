# Our default method on the paper's own data. `radar-osr benchmark` runs it as `default`.
method: default
seed: 1
profile: table1
train_pulses: 12600 # of each class: 600 in each of 21 intervals of 1 dB
validation_pulses: 8400
outliers: 100000
noisier_copies: 1
schedule: {epochs: 3, batch: 512, learning_rate: 0.004, weight_decay: 0.05, anneal: true}
