/* --view=frames: the frames that the program drew, the longest first. */
#include "config.h"

#include "cli/views/hw-report.h"
#include "engine/query/hw-frame-times.h"

#include <glib/gi18n.h>

/* A search is for a frame's cause. */
static gboolean
is_wanted (const HwReport *self, const HwFrameTime *frame)
{
  HwItem blamed = { HW_ITEM_FUNCTION, hw_frame_time_get_blamed (frame) };

  return self->search == NULL ||
         (frame->cause != HW_NONE &&
          hw_search_matches (self->search, hw_item_get_name (self->profile, blamed)));
}

static void
print_json (const HwReport *self, const HwFrameTime *frame)
{
  const HwSpan *span = &frame->span;

  hw_printer_begin_object (self->printer, NULL);
  hw_report_print_mark (self, span);
  hw_printer_boolean (self->printer, "slow", hw_span_is_slow (span));
  if (frame->cause != HW_NONE) {
    hw_printer_begin_object (self->printer, "cause");
    hw_printer_item (self->printer, self->profile, (HwItem){ HW_ITEM_FUNCTION, frame->cause });
    hw_printer_int (self->printer, "duration_ns", frame->cause_time);
    hw_printer_end (self->printer);
  }
  if (frame->drawer != HW_NONE) {
    hw_printer_begin_object (self->printer, "drawn_by");
    hw_printer_item (self->printer, self->profile, (HwItem){ HW_ITEM_FUNCTION, frame->drawer });
    hw_printer_end (self->printer);
  }
  hw_printer_end (self->printer);
}

/* Returns how many are over the limit. */
static guint32
print_array (const HwReport *self, const HwFrameTimes *times, gboolean has_stalls)
{
  guint32 n_shown = 0;

  hw_printer_begin_array (self->printer, has_stalls ? "stalls" : "frames");
  for (guint32 i = 0; i < times->n_rows; i++) {
    if (times->rows[i].is_stall == has_stalls && is_wanted (self, &times->rows[i]) &&
        n_shown++ < self->limit)
      print_json (self, &times->rows[i]);
  }
  hw_printer_end (self->printer);
  return n_shown - MIN (n_shown, self->limit);
}

static void
add_row (const HwReport *self, HwTextTable *table, const HwFrameTime *frame)
{
  const HwSpan *span = &frame->span;
  g_autofree char *note =
      g_strconcat (frame->is_stall ? _ ("(between frames) ") : "",
                   frame->drawer != HW_NONE ? _ ("cairo, drawing for ") : "", NULL);

  hw_report_add_mark (self, table, span);
  if (frame->cause == HW_NONE) {
    hw_text_table_add (table, "");
    hw_text_table_add (table,
                       frame->is_unseen ? _ ("(not running; use --mode=wall)") : g_strchomp (note));
    return;
  }
  hw_text_table_take (table, hw_text_percent (hw_share (frame->cause_time, span->end - span->start),
                                              HW_TEXT_PLAIN));
  hw_text_table_add_item (table, note, self->profile,
                          (HwItem){ HW_ITEM_FUNCTION, hw_frame_time_get_blamed (frame) });
}

/* The others would bury the slow ones, which are all that is listed, or else the longest. */
static void
print_text (const HwReport *self, const HwFrameTimes *times)
{
  g_autoptr (HwTextTable) table = hw_text_table_new ();
  g_autofree char *summary = hw_frame_times_describe (times, HW_TEXT_PLAIN);
  guint32 n_listed = MAX (times->n_slow + times->n_stalls, 1);
  guint32 n_wanted = 0;

  hw_printer_line (self->printer, "%s", summary);
  hw_printer_blank (self->printer);
  hw_report_add_mark_columns (table);
  hw_text_table_add_number_column (table, _ ("Share"));
  hw_text_table_add_text_column (table, _ ("Cause"));
  for (guint32 i = 0; i < n_listed; i++) {
    if (is_wanted (self, &times->rows[i]) && n_wanted++ < self->limit)
      add_row (self, table, &times->rows[i]);
  }
  hw_text_table_print (table, self->printer);
  hw_report_print_omitted (self, n_wanted - MIN (n_wanted, self->limit));
}

gboolean
hw_report_frames (const HwReport *self, GError **error)
{
  g_autoptr (HwFrameTimes) times = hw_frame_times_new (self->profile, self->query, NULL, error);
  guint32 n_omitted;

  if (times == NULL)
    return FALSE;

  if (!self->json && times->n_rows == 0) {
    hw_printer_line (
        self->printer, "%s",
        hw_profile_has_frames (self->profile)
            ? _ ("No frames match.")
            : _ ("This profile has no frames. They come from a GTK 4 that is built for Sysprof, or from marks called “frame”, in a program that Hotwick starts."));
  } else if (!self->json) {
    print_text (self, times);
  } else {
    hw_printer_int (self->printer, "count", times->n_frames);
    hw_printer_int (self->printer, "slow_count", times->n_slow);
    hw_printer_int (self->printer, "slow_above_ns", HW_SLOW_FRAME);
    hw_printer_int (self->printer, "median_ns", times->median);
    n_omitted = print_array (self, times, FALSE);
    print_array (self, times, TRUE);
    hw_report_print_omitted (self, n_omitted);
  }
  return TRUE;
}
