/* The spans that a program reports itself, through Sysprof's collector. Any thread. */
#pragma once

#include "engine/model/hw-profile.h"

#define HW_CATEGORY_MARKS "marks"
/* Those marks that each cover the drawing of one frame on the screen. */
#define HW_CATEGORY_FRAMES "frames"

/* A frame is slow if it takes longer than a screen at 60 Hz shows one. */
#define HW_SLOW_FRAME G_GINT64_CONSTANT (16666667)

static inline gboolean
hw_span_is_frame (const HwSpan *span, const HwProfile *profile)
{
  return g_str_equal (profile->strings[span->category], HW_CATEGORY_FRAMES);
}

/* A frame is a mark too. */
static inline gboolean
hw_span_is_mark (const HwSpan *span, const HwProfile *profile)
{
  return g_str_equal (profile->strings[span->category], HW_CATEGORY_MARKS) ||
         hw_span_is_frame (span, profile);
}

static inline gboolean
hw_span_is_slow (const HwSpan *span)
{
  return span->end - span->start > HW_SLOW_FRAME;
}
