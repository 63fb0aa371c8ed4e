# The radar paper's system with its own widths and schedule (its sections 3.1 and 4.1).
method: paper # or a baseline: openmax, max-logit
seed: 1
profile: table1
train_pulses: 12600 # of each class: 600 in each of 21 intervals of 1 dB
validation_pulses: 8400
width: 1
reconstruction: paper # or an ablation: am1, am2, am3, unet, unet3plus
classifier: {epochs: 20, batch: 64, learning_rate: 0.001}
encoder_decoder: {epochs: 300, batch: 40, learning_rate: 0.001}
