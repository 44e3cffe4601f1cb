/* The finding that a native program's memory keeps growing. HwCallSite has the threshold. */
#pragma once

#include "engine/query/hw-finders.h"

HwFinder hw_find_growth;
