#include "config.h"

#include "ui/views/frames/hw-frames-page.h"

#include "engine/base/hw-compare.h"
#include "ui/views/common/hw-style.h"
#include "ui/views/flame/hw-flame-page.h"
#include "ui/views/frames/hw-frame-choice.h"

#include <glib/gi18n.h>

#define TABLE_WIDTH 440

struct _HwFramesPage {
  HwTableView parent_instance;

  HwFrameTimes *times;
  GArray *order; /* of places in the times */
  GtkLabel *summary;
  GtkPaned *paned;
};

G_DEFINE_FINAL_TYPE (HwFramesPage, hw_frames_page, HW_TYPE_TABLE_VIEW)

enum {
  DURATION,
  START,
  CAUSE
};

static const HwTableViewColumn columns[] = {
  { N_ ("Duration"), HW_CELL_NUMBER },
  { N_ ("Start"), HW_CELL_NUMBER },
  { N_ ("Cause"), HW_CELL_NAME },
};

static const HwFrameTime *
get_frame (HwFramesPage *self, guint position)
{
  return &self->times->rows[g_array_index (self->order, guint32, position)];
}

static gboolean
has_cause (const HwFrameTime *frame)
{
  return frame->cause != HW_NONE;
}

static int
compare (HwTableView *table, guint column, guint32 a, guint32 b)
{
  HwFramesPage *self = (HwFramesPage *) table;
  const HwFrameTime *first = &self->times->rows[a], *second = &self->times->rows[b];

  if (column == DURATION)
    return HW_COMPARE (a, b);
  if (column == START)
    return HW_COMPARE (first->span.start, second->span.start);
  if (!has_cause (first) || !has_cause (second))
    return has_cause (second) - has_cause (first);
  return hw_item_compare (self->times->profile,
                          (HwItem){ HW_ITEM_FUNCTION, hw_frame_time_get_blamed (first) },
                          (HwItem){ HW_ITEM_FUNCTION, hw_frame_time_get_blamed (second) });
}

static guint
hw_frames_page_update (HwTableView *table, HwParts changed)
{
  HwFramesPage *self = HW_FRAMES_PAGE (table);
  HwAnalysis *analysis = hw_table_view_get_analysis (table);
  HwFrameTimes *times = hw_analysis_get_frames (analysis);

  g_clear_pointer (&self->times, hw_frame_times_unref);
  self->times = times != NULL ? hw_frame_times_ref (times) : NULL;
  g_array_set_size (self->order, times != NULL ? times->n_rows : 0);
  for (guint32 i = 0; i < self->order->len; i++)
    g_array_index (self->order, guint32, i) = i;
  hw_table_view_sort (table, (guint32 *) self->order->data, self->order->len, compare);
  hw_label_take_text (self->summary,
                      times != NULL ? hw_frame_times_describe (times, HW_TEXT_LOCAL) : NULL);
  return self->order->len;
}

static void
fill_cause (HwFramesPage *self, const HwFrameTime *frame, HwCell *cell)
{
  const HwSpan *span = &frame->span;
  g_autofree char *share = NULL;

  if (!has_cause (frame)) {
    *cell =
        (HwCell){ .text = g_strdup (frame->is_unseen  ? _ ("Not running")
                                    : frame->is_stall ? _ ("Between frames")
                                                      : "–"),
                  .secondary = g_strdup (frame->is_unseen ? _ ("Record wall-clock time") : NULL),
                  .faint = !frame->is_unseen && !frame->is_stall };
    return;
  }
  hw_cell_set_item (cell, hw_table_view_get_analysis (HW_TABLE_VIEW (self)), self->times->profile,
                    (HwItem){ HW_ITEM_FUNCTION, hw_frame_time_get_blamed (frame) });
  g_free (cell->secondary);
  share = hw_text_percent (hw_share (frame->cause_time, span->end - span->start), HW_TEXT_LOCAL);
  if (frame->is_stall)
    cell->secondary = g_strdup_printf (_ ("%s, between frames"), share);
  else if (frame->drawer != HW_NONE)
    cell->secondary = g_strdup_printf (_ ("%s, through cairo"), share);
  else
    cell->secondary = g_steal_pointer (&share);
}

static void
hw_frames_page_fill (HwTableView *table, guint position, guint column, HwCell *cell)
{
  HwFramesPage *self = HW_FRAMES_PAGE (table);
  const HwSpan *span = &get_frame (self, position)->span;

  if (column == CAUSE) {
    fill_cause (self, get_frame (self, position), cell);
    return;
  }
  hw_cell_set_number (cell, &(HwMetric){ .unit = HW_UNIT_NANOSECONDS },
                      column == START ? span->start : span->end - span->start);
  cell->faint = !hw_span_is_slow (span);
}

static guint
hw_frames_page_find_selection (HwTableView *table)
{
  HwFramesPage *self = HW_FRAMES_PAGE (table);
  const HwQuery *query = hw_analysis_get_query (hw_table_view_get_analysis (table));

  for (guint i = 0; hw_query_has_range (query) && i < self->order->len; i++) {
    const HwSpan *span = &get_frame (self, i)->span;

    if (span->start == query->from && MAX (span->end, span->start + 1) == query->to)
      return i;
  }
  return HW_NONE;
}

static void
hw_frames_page_select (HwTableView *table, guint position)
{
  HwFramesPage *self = HW_FRAMES_PAGE (table);

  hw_frame_choose (hw_table_view_get_analysis (table), &get_frame (self, position)->span);
}

/* Most profiles have no frames, and need no second graph. */
static void
hw_frames_page_map (GtkWidget *widget)
{
  HwFramesPage *self = HW_FRAMES_PAGE (widget);

  if (gtk_paned_get_end_child (self->paned) == NULL)
    gtk_paned_set_end_child (self->paned,
                             hw_flame_page_new (hw_table_view_get_analysis (HW_TABLE_VIEW (self))));
  GTK_WIDGET_CLASS (hw_frames_page_parent_class)->map (widget);
}

static void
hw_frames_page_finalize (GObject *object)
{
  g_clear_pointer (&HW_FRAMES_PAGE (object)->times, hw_frame_times_unref);
  g_array_unref (HW_FRAMES_PAGE (object)->order);
  G_OBJECT_CLASS (hw_frames_page_parent_class)->finalize (object);
}

static void
hw_frames_page_class_init (HwFramesPageClass *klass)
{
  HwTableViewClass *table_class = HW_TABLE_VIEW_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = hw_frames_page_finalize;
  GTK_WIDGET_CLASS (klass)->map = hw_frames_page_map;
  table_class->columns = columns;
  table_class->n_columns = G_N_ELEMENTS (columns);
  table_class->result = HW_PART_FRAMES;
  table_class->nothing = N_ ("No Frames");
  table_class->update = hw_frames_page_update;
  table_class->fill = hw_frames_page_fill;
  table_class->find_selection = hw_frames_page_find_selection;
  table_class->select = hw_frames_page_select;
}

static void
hw_frames_page_init (HwFramesPage *self)
{
  self->order = g_array_new (FALSE, FALSE, sizeof (guint32));
}

GtkWidget *
hw_frames_page_new (HwAnalysis *analysis)
{
  HwFramesPage *self = g_object_new (HW_TYPE_FRAMES_PAGE, NULL);
  GtkWidget *tools = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 0);
  g_autoptr (GtkWidget) table = NULL;

  self->summary = GTK_LABEL (hw_label_new (NULL, "frames-summary"));
  gtk_widget_add_css_class (tools, "page-tools");
  gtk_box_append (GTK_BOX (tools), GTK_WIDGET (self->summary));
  hw_table_view_start (HW_TABLE_VIEW (self), analysis, _ ("Frames"), tools);

  table = g_object_ref (adw_bin_get_child (ADW_BIN (self)));
  adw_bin_set_child (ADW_BIN (self), NULL);
  self->paned = g_object_new (GTK_TYPE_PANED, "start-child", table, "position", TABLE_WIDTH,
                              "resize-start-child", FALSE, "shrink-start-child", FALSE, NULL);
  adw_bin_set_child (ADW_BIN (self), GTK_WIDGET (self->paned));
  return GTK_WIDGET (self);
}
