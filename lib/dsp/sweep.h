// SPDX-License-Identifier: GPL-3.0-or-later
// The parameters of nonlinear and repeated sweeps. Units are as in modulation.h.
#pragma once

#include "types.h"

namespace gr::radar_osr::dsp {

//! The covariance of time and frequency over the spectrogram; positive for an up sweep.
double measure_sweep_trend(Span<cfloat> pulse);

struct RepeatedSweep {
    double period = 0;      //!< of the repetition: one sawtooth ramp, or an up and a down ramp
    double correlation = 0; //!< between periods, from 0 to 1
    double chirp_rate = 0;  //!< in cycles per squared pulse length
    bool is_triangular = false;
};

//! Finds the period in the autocorrelation. `bandwidth` is in cycles per pulse length.
RepeatedSweep estimate_repeated_sweep(Span<cfloat> pulse, double bandwidth);

} // namespace gr::radar_osr::dsp
