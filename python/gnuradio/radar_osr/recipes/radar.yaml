# The shipped model `radar`.
method: default
seed: 11
profile: realistic
classes: [SCF, LFM, SFM, EQFM, DLFM, MLFM, BFSK, QFSK, BPSK, FRANK, LFM-BPSK,
  NLFM, HOPPING, STEPPED, POLYPHASE, POLYTIME, QPSK, FMCW, OFDM]
train_pulses: 50000 # of each class
validation_pulses: 12000
outliers: 600000
clutter: 30000
schedule: {epochs: 30, batch: 1024, learning_rate: 0.005, weight_decay: 0.05, anneal: true}
