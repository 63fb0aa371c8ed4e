// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/attributes.h>

#ifdef gnuradio_radar_osr_EXPORTS
#define RADAR_OSR_API __GR_ATTR_EXPORT
#else
#define RADAR_OSR_API __GR_ATTR_IMPORT
#endif
