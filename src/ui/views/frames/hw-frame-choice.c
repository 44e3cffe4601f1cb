#include "ui/views/frames/hw-frame-choice.h"

void
hw_frame_choose (HwAnalysis *analysis, const HwSpan *span)
{
  const HwFrameTimes *times = hw_analysis_get_frames (analysis);

  hw_analysis_set_zoom (analysis, 0);
  hw_analysis_set_query (analysis, hw_span_narrow_query (span, hw_analysis_get_query (analysis)));

  for (guint32 i = 0; times != NULL && i < times->n_slow + times->n_stalls; i++) {
    const HwFrameTime *row = &times->rows[i];

    if (row->span.start == span->start && row->span.end == span->end &&
        row->span.thread == span->thread && row->cause != HW_NONE) {
      hw_analysis_select_item (analysis, times->profile, (HwItem){ HW_ITEM_FUNCTION, row->cause });
      return;
    }
  }
  hw_analysis_select_node (analysis, HW_NONE);
}
