/* What the fuzz targets do with a profile that opened. */
#pragma once

#include "engine/model/hw-profile.h"
#include "fuzz/hw-fuzz.h"

/* Checks @profile, then analyses and exports it in ways that @choice picks. */
void hw_fuzz_use_profile (HwProfile *profile, guint32 choice);
