# Our default method in the shortwave paper's experiment.
domain: shortwave
method: default
seed: 1
profile: paper
classes: [MIL-STD-188-110A, MIL-STD-188-141B, LINK11-SLEW, PACTOR]
train_clips: 1000 # of each class
validation_clips: 1000
outliers: 12000
noise: 300
schedule: {epochs: 10, batch: 128, learning_rate: 0.003, weight_decay: 0.1, anneal: true}
