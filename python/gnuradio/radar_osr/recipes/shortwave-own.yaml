# For `radar-osr train shortwave-own --data FILE...`: a model of your own classes alone.
domain: shortwave
method: default
seed: 1
profile: realistic
classes: [] # simulated ones to add, such as [RTTY, CW]
train_clips: 800 # of each class; fewer are made up to this by altered copies
validation_clips: 400
outliers: 4096
noise: 300
start_from: shortwave
schedule: {epochs: 5, batch: 64, learning_rate: 0.001, weight_decay: 0.1, anneal: true}
