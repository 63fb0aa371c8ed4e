# conda env create -f environment.yml && conda activate radar-osr && make demo
name: radar-osr
channels: [conda-forge, nodefaults]
dependencies:
  - gnuradio-core=3.10
  - gnuradio-grc
  - gnuradio-qtgui
  - gnuradio-soapy
  - gnuradio-uhd
  - gnuradio-zeromq
  - pytorch-cpu # pytorch-gpu for an NVIDIA card
  - cmake
  - cxx-compiler
  - libboost-devel
  - make
  - ninja
  - pip
  - pkg-config
  - pybind11
