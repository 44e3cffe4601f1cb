/* Works out, from the start of `perf script` text, what no single line can tell about the fields
 * that were asked for. Any thread. */
#pragma once

#include "engine/formats/perf/hw-perf-line.h"

typedef enum {
  HW_PERF_HEADERS_NONE, /* only blank lines or line ends part the samples */
  HW_PERF_HEADERS_BARE, /* without a time or an event */
  HW_PERF_HEADERS_CERTAIN,
} HwPerfHeaders;

typedef struct {
  gboolean is_perf;
  HwPerfHeaders headers;
  gboolean has_ids;
  gboolean has_bare_periods; /* where no time or event marks their place */
  gboolean has_tabs;         /* each frame of a stack starts with one, as perf wrote it */
  gboolean has_stacks;
} HwPerfLayout;

/* @head ends with a NUL. */
HwPerfLayout hw_perf_layout_find (const char *head);

static inline gboolean
hw_perf_is_comment (HwSlice line)
{
  return line.start[0] == '#' && (line.length == 1 || line.start[1] == ' ');
}
