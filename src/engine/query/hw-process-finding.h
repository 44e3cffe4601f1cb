/* Finds the one process among many that costs far more than the rest. Any thread. */
#pragma once

#include "engine/query/hw-finders.h"

HwFinder hw_find_costly_process;
