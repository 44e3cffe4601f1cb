#include "ui/views/frames/hw-frame-choice.h"

void
hw_frame_choose (HwAnalysis *analysis, const HwProfile *profile, guint32 span)
{
  const HwFrameTimes *times = hw_analysis_get_frames (analysis);

  hw_analysis_set_zoom (analysis, 0);
  hw_analysis_set_query (
      analysis, hw_span_narrow_query (&profile->spans[span], hw_analysis_get_query (analysis)));

  for (guint32 i = 0; times != NULL && i < times->n_slow; i++) {
    if (times->frames[i].span == span && times->frames[i].cause != HW_NONE) {
      hw_analysis_select_item (analysis, times->profile,
                               (HwItem){ HW_ITEM_FUNCTION, times->frames[i].cause });
      return;
    }
  }
  hw_analysis_select_node (analysis, HW_NONE);
}
