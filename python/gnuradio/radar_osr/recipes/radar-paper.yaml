# The shipped model `radar-paper`: radar-paper-full at half the widths, with fewer epochs.
method: paper
seed: 1
profile: table1
train_pulses: 12600
validation_pulses: 8400
width: 0.5
classifier: {epochs: 1, batch: 64, learning_rate: 0.001}
encoder_decoder: {epochs: 1, batch: 8, learning_rate: 0.001}
