# SPDX-License-Identifier: GPL-3.0-or-later
cmake_minimum_required(VERSION 3.18)
project(gr-radar_osr LANGUAGES C CXX)

option(RADAR_OSR_BLOCKS "Build the GNU Radio blocks; the rest needs no GNU Radio" ON)
option(RADAR_OSR_IN_PLACE "Build the extensions into the source tree's package" OFF)
option(RADAR_OSR_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-Wall -Wextra $<$<BOOL:${RADAR_OSR_WERROR}>:-Werror>)

include(GNUInstallDirs)
if(RADAR_OSR_BLOCKS)
    find_package(Gnuradio 3.10 REQUIRED)
    include(GrPython)
endif()
find_package(pybind11 REQUIRED)

add_subdirectory(lib)
add_subdirectory(python)

if(RADAR_OSR_BLOCKS)
    install(DIRECTORY include/gnuradio DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
    install(DIRECTORY grc/ DESTINATION ${CMAKE_INSTALL_DATADIR}/gnuradio/grc/blocks)
    install(DIRECTORY examples/ DESTINATION ${CMAKE_INSTALL_DATADIR}/gnuradio/examples/radar_osr)
endif()
