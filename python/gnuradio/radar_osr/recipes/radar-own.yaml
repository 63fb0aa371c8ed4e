# For `radar-osr train radar-own --data FILE...`: a model of your own classes alone.
method: default
seed: 1
profile: realistic
classes: [] # simulated ones to add, such as [SCF, LFM]
train_pulses: 2000 # of each class; fewer are made up to this by altered copies
validation_pulses: 600
outliers: 8192
clutter: 300
start_from: radar
schedule: {epochs: 3, batch: 64, learning_rate: 0.001, weight_decay: 0.05, anneal: true}
