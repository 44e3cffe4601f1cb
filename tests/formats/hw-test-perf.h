/* Writes a perf.data, for what perf cannot be made to record here. */
#pragma once

#include <glib.h>

typedef enum {
  HW_TEST_PERF_PIPE = 1 << 0,
  HW_TEST_PERF_PACKED = 1 << 1,
} HwTestPerfForm;

/* Where its made-up code is. */
#define HW_TEST_PERF_APP_PATH "/nowhere/app"
#define HW_TEST_PERF_KERNEL_ID "0202020202020202020202020202020202020202"
#define HW_TEST_PERF_JIT 0x700000

/* Returns a new file in which process @pid, which is never named, has a sample of each kind. */
GBytes *hw_test_perf_new (HwTestPerfForm form, guint32 pid);
