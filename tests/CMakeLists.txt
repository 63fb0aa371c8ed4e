# SPDX-License-Identifier: GPL-3.0-or-later
find_package(SoapySDR CONFIG REQUIRED)
add_library(replay MODULE soapy/replay.cc)
target_link_libraries(replay PRIVATE SoapySDR)
set_target_properties(replay PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/soapy)
