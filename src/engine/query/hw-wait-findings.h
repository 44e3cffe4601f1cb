/* The findings about waiting. Any thread. */
#pragma once

#include "engine/query/hw-finders.h"

HwFinder hw_find_deadlocks;
HwFinder hw_find_contention;
HwFinder hw_find_waiting;
