/* A 32-bit agent and the 64-bit recorder share memory. Both compile this file, so they agree with
 * each other on where everything lies. */

#include "wire/hw-alloc-area.h"
#include "wire/hw-records.h"
#include "wire/hw-shared.h"
#include "wire/hw-unrecorded-log.h"

/* Padding is the only thing that can differ, and it would move what comes after. */
#define ASSERT_AT(type, member, offset)                                                            \
  _Static_assert(offsetof (type, member) == (offset), #type "." #member " has moved")
#define ASSERT_SIZE(type, size) _Static_assert(sizeof (type) == (size), #type " has changed size")

/* Settings are 32-bit words, and may be added to. */
_Static_assert(_Alignof(HwSettings) == 4 && _Alignof(HwU64) == 8, "Alignments have changed");
ASSERT_AT (HwShared, settings, 16);
ASSERT_AT (HwShared, lost_samples, (16 + sizeof (HwSettings) + 7) / 8 * 8);
ASSERT_AT (HwShared, log, 128);
ASSERT_AT (HwShared, data, 256);
ASSERT_AT (HwRingCursors, tail, 64);

ASSERT_SIZE (HwRecord, 8);
ASSERT_AT (HwTextRecord, text, 16);
ASSERT_AT (HwModuleRecord, path, 112);
ASSERT_SIZE (HwThreadRecord, 32);
ASSERT_AT (HwSampleRecord, frames, 56);

ASSERT_AT (HwUnrecordedLog, inodes, 8);
ASSERT_SIZE (HwUnrecordedEntry, 48);

ASSERT_SIZE (HwAllocHeader, 128 + 128 * HW_ALLOC_N_REGIONS);
ASSERT_AT (HwAllocHeader, reserved, 64);
ASSERT_SIZE (HwAllocNode, 16);
ASSERT_SIZE (HwAllocSite, 64);
