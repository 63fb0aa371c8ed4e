# The shipped model `shortwave-paper`: the shortwave paper's system and its four known classes.
domain: shortwave
method: paper
seed: 1
profile: paper
classes: [MIL-STD-188-110A, MIL-STD-188-141B, LINK11-SLEW, PACTOR]
train_clips: 1000 # of each class
validation_clips: 250
step: 1 # the targets are 0, 1, 2 and 3
schedule: {epochs: 10, batch: 8, learning_rate: 0.001, anneal: true}
