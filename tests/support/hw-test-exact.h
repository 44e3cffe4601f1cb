/* Small sessions of the exact modes, whose every figure is known. */
#pragma once

#include "engine/model/hw-builder.h"

/* Returns a new builder in the mode "calls,alloc", with snapshots at 500 and 1,000 ms. In each:
 *
 *   stack                    calls  self time  allocates
 *   Main                     1, 0      100 ms
 *   Main;Load                10        200 ms  100 Node of 24 bytes, 1 byte[] of 4,096
 *   Main;Load;Parse          300        60 ms  300 Node
 *   Main;Load;Parse;Concat   600        40 ms  600 string of 32 bytes, in the framework
 *   Main;Parse               100       100 ms */
HwBuilder *hw_test_counts_new (void);

/* Returns a new builder in the mode "coverage", for the source file at @path:
 *
 *   Main              line 1  1 call   lines 2 and 3 ran once; 4 never
 *   Add(int, int)     line 6  7 calls  line 7 ran 7 times
 *   Add(int, string)  line 9  never    line 10 never
 *
 * and Concat, which ran twice, in the framework and without a file. */
HwBuilder *hw_test_coverage_new (const char *path);
