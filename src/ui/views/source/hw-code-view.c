#include "config.h"

#include "ui/views/source/hw-code-view.h"

#include "engine/query/hw-text.h"
#include "ui/views/common/hw-style.h"
#include "ui/views/source/hw-text-views.h"

#include <glib/gi18n.h>

#define N_HEATS 4
#define COST_WIDTH 8
#define SHARE_WIDTH 7
#define LINE_WIDTH 7
#define MAX_TARGET_LENGTH 80

struct _HwCodeView {
  GtkBox parent_instance;

  GtkLabel *titles;
  GtkLabel *problem;
  GtkTextView *view;
  GtkTextBuffer *buffer;
  GtkTextTag *heats[N_HEATS];

  HwDisassembly *code;
  GPtrArray *texts; /* of the rows, as the buffer has them */
  gboolean is_writing;
};

G_DEFINE_FINAL_TYPE (HwCodeView, hw_code_view, GTK_TYPE_BOX)

static guint moved_signal;

static void
append_cell (GString *text, const char *cell, int width)
{
  cell = cell != NULL ? cell : "";
  g_string_append_printf (text, "%*s%s", (int) MAX (width - g_utf8_strlen (cell, -1), 1), "", cell);
}

static char *
dup_row_text (const HwDisassembly *code, const HwInstructionCost *row, int line_width,
              int address_width)
{
  gboolean has_cost = row->total != 0;
  g_autofree char *cost = hw_text_weight (&code->metric, row->total, HW_TEXT_LOCAL);
  g_autofree char *share =
      hw_text_percent (hw_share (row->total, code->function_total), HW_TEXT_LOCAL);
  g_autofree char *line = row->line != 0 ? g_strdup_printf ("%u", row->line) : NULL;
  g_autofree char *target = row->target ? hw_text_fit (row->target, MAX_TARGET_LENGTH) : NULL;
  g_autofree char *instruction =
      hw_instruction_cost_dup_text (&(HwInstructionCost){ .text = row->text, .target = target });
  g_autoptr (GString) text = g_string_new (NULL);

  if (row->stalls && !has_cost) {
    append_cell (text, _ ("likely stall"), COST_WIDTH + SHARE_WIDTH);
  } else {
    append_cell (text, has_cost ? cost : NULL, COST_WIDTH);
    append_cell (text, has_cost ? share : NULL, SHARE_WIDTH);
  }
  if (line_width > 0)
    append_cell (text, line, line_width);
  g_string_append_printf (text, "  %*" G_GINT64_MODIFIER "x  %s", address_width, row->address,
                          instruction);
  if (row->stalls && has_cost)
    g_string_append_printf (text, "  ← %s", _ ("likely stall"));
  return hw_text_printable (text->str);
}

static void
tag_row (HwCodeView *self, guint32 index, const char *name, GtkTextTag *tag)
{
  GtkTextIter start, end;

  gtk_text_buffer_get_iter_at_line (self->buffer, &start, (int) index);
  end = start;
  gtk_text_iter_forward_to_line_end (&end);
  if (name != NULL)
    gtk_text_buffer_apply_tag_by_name (self->buffer, name, &start, &end);
  else
    gtk_text_buffer_apply_tag (self->buffer, tag, &start, &end);
}

static guint32
get_cursor (HwCodeView *self)
{
  return hw_text_view_get_line (self->view) - 1;
}

static gboolean
is_on_line (const HwInstructionCost *row, const char *file, guint32 line)
{
  return row != NULL && line != 0 && row->line == line && g_strcmp0 (row->file, file) == 0;
}

/* A row that stalls is as hot as the one that waits for it. */
static gint64
get_heat (const HwInstructionCost *row)
{
  return row->stalls ? MAX (row->total, row[1].total) : row->total;
}

static void
tag_rows (HwCodeView *self)
{
  static const double least_shares[N_HEATS] = { 0.005, 0.03, 0.1, 0.3 };
  const HwInstructionCost *chosen = hw_code_view_get_row (self);
  GtkTextIter start, end;

  gtk_text_buffer_get_bounds (self->buffer, &start, &end);
  gtk_text_buffer_remove_tag_by_name (self->buffer, "gap", &start, &end);
  gtk_text_buffer_remove_tag_by_name (self->buffer, "same-line", &start, &end);
  for (guint heat = 0; heat < N_HEATS; heat++)
    gtk_text_buffer_remove_tag (self->buffer, self->heats[heat], &start, &end);

  for (guint32 i = 0; chosen != NULL && i < self->code->n_rows; i++) {
    const HwInstructionCost *row = &self->code->rows[i];
    double share = hw_share (get_heat (row), self->code->function_total);

    for (guint heat = 0; heat < N_HEATS && share >= least_shares[heat]; heat++)
      tag_row (self, i, NULL, self->heats[heat]);
    if (row->follows_gap)
      tag_row (self, i, "gap", NULL);
    if (is_on_line (row, chosen->file, chosen->line))
      tag_row (self, i, "same-line", NULL);
  }
}

/* While a recording grows, only the rows whose cost has changed are written, so nothing scrolls. */
static void
write_rows (HwCodeView *self, GPtrArray *texts)
{
  guint32 cursor = get_cursor (self);
  GtkTextIter start, end;

  self->is_writing = TRUE;
  if (texts->len != self->texts->len) {
    g_autofree char *all = texts->len > 0 ? g_strjoinv ("\n", (char **) texts->pdata) : NULL;

    gtk_text_buffer_set_text (self->buffer, all != NULL ? all : "", -1);
  }
  for (guint i = 0; texts->len == self->texts->len && i < texts->len; i++) {
    if (g_str_equal (texts->pdata[i], self->texts->pdata[i]))
      continue;
    gtk_text_buffer_get_iter_at_line (self->buffer, &start, (int) i);
    end = start;
    gtk_text_iter_forward_to_line_end (&end);
    gtk_text_buffer_delete (self->buffer, &start, &end);
    gtk_text_buffer_insert (self->buffer, &start, texts->pdata[i], -1);
  }
  gtk_text_buffer_get_iter_at_line (self->buffer, &start, (int) cursor);
  if (get_cursor (self) != cursor)
    gtk_text_buffer_place_cursor (self->buffer, &start);
  self->is_writing = FALSE;

  g_ptr_array_unref (self->texts);
  self->texts = texts;
}

static void
write_titles (HwCodeView *self, int line_width, int address_width)
{
  g_autoptr (GString) text = g_string_new (NULL);

  append_cell (text, _ ("Total"), COST_WIDTH + SHARE_WIDTH);
  if (line_width > 0)
    append_cell (text, _ ("Line"), line_width);
  append_cell (text, _ ("Address"), address_width + 2);
  g_string_append_printf (text, "  %s", _ ("Instruction"));
  gtk_label_set_text (self->titles, text->str);
}

static char *
dup_problem (const HwDisassembly *code)
{
  g_autofree char *unlisted = hw_text_weight (&code->metric, code->unlisted, HW_TEXT_LOCAL);
  g_autofree char *text = g_strdup_printf (_ ("Not listed: %s. %s"), unlisted, code->problem);

  return hw_text_printable (text);
}

void
hw_code_view_set_code (HwCodeView *self, HwDisassembly *code)
{
  int address_width = (int) g_utf8_strlen (_ ("Address"), -1);
  int line_width = 0;
  GPtrArray *texts;

  if (code == self->code)
    return;
  g_clear_pointer (&self->code, hw_disassembly_unref);
  self->code = code != NULL ? hw_disassembly_ref (code) : NULL;

  texts = g_ptr_array_new_null_terminated (0, g_free, TRUE);
  for (guint32 i = 0; code != NULL && i < code->n_rows; i++) {
    address_width = MAX (address_width, (int) (g_bit_storage (code->rows[i].address) + 3) / 4);
    if (code->rows[i].line != 0)
      line_width = LINE_WIDTH;
  }
  for (guint32 i = 0; code != NULL && i < code->n_rows; i++)
    g_ptr_array_add (texts, dup_row_text (code, &code->rows[i], line_width, address_width));
  write_titles (self, line_width, address_width);
  write_rows (self, texts);
  tag_rows (self);
  hw_label_take_text (self->problem, code && code->problem ? dup_problem (code) : NULL);
}

const HwInstructionCost *
hw_code_view_get_row (HwCodeView *self)
{
  guint32 cursor = get_cursor (self);

  return self->code != NULL && cursor < self->code->n_rows ? &self->code->rows[cursor] : NULL;
}

void
hw_code_view_go_to_hot_row (HwCodeView *self)
{
  if (self->code != NULL && self->code->hot_row != HW_NONE)
    hw_text_view_go_to_line (self->view, self->code->hot_row + 1);
}

void
hw_code_view_go_to_line (HwCodeView *self, const char *file, guint32 line)
{
  const HwInstructionCost *best = NULL;

  if (self->code == NULL || is_on_line (hw_code_view_get_row (self), file, line))
    return;
  for (guint32 i = 0; i < self->code->n_rows; i++) {
    const HwInstructionCost *row = &self->code->rows[i];

    if (is_on_line (row, file, line) && (best == NULL || get_heat (row) > get_heat (best)))
      best = row;
  }
  if (best != NULL)
    hw_text_view_go_to_line (self->view, best - self->code->rows + 1);
}

static void
cursor_moved (HwCodeView *self)
{
  if (self->is_writing)
    return;
  tag_rows (self);
  g_signal_emit (self, moved_signal, 0);
}

static gboolean
explain_row (HwCodeView *self, int x, int y, gboolean keyboard, GtkTooltip *tooltip)
{
  g_autoptr (GString) text = g_string_new (NULL);
  const HwInstructionCost *row;
  guint32 index = get_cursor (self);
  GtkTextIter iter;

  if (!keyboard) {
    gtk_text_view_window_to_buffer_coords (self->view, GTK_TEXT_WINDOW_WIDGET, x, y, NULL, &y);
    gtk_text_view_get_line_at_y (self->view, &iter, y, NULL);
    index = gtk_text_iter_get_line (&iter);
  }
  if (self->code == NULL || index >= self->code->n_rows)
    return FALSE;

  row = &self->code->rows[index];
  if (row->inlined != NULL) {
    g_autofree char *fitted = hw_text_fit (row->inlined, MAX_TARGET_LENGTH);
    g_autofree char *name = hw_text_printable (fitted);

    g_string_append_printf (text, _ ("Inlined from %s"), name);
  }
  if (row->stalls)
    g_string_append_printf (text, "%s%s", text->len > 0 ? "\n" : "",
                            _ ("A sample lands after a slow instruction, so the next row’s cost "
                               "is likely this one’s"));
  hw_tooltip_show_names (tooltip, text->str, FALSE);
  return text->len > 0;
}

static void
hw_code_view_finalize (GObject *object)
{
  g_clear_pointer (&HW_CODE_VIEW (object)->code, hw_disassembly_unref);
  g_ptr_array_unref (HW_CODE_VIEW (object)->texts);
  G_OBJECT_CLASS (hw_code_view_parent_class)->finalize (object);
}

static void
hw_code_view_class_init (HwCodeViewClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = hw_code_view_finalize;
  moved_signal = g_signal_new ("moved", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                               NULL, G_TYPE_NONE, 0);
}

static void
hw_code_view_init (HwCodeView *self)
{
  gtk_widget_add_css_class (GTK_WIDGET (self), "code-view");
  self->texts = g_ptr_array_new ();
  self->titles = GTK_LABEL (hw_label_new (NULL, "code-titles"));
  gtk_widget_add_css_class (GTK_WIDGET (self->titles), "monospace");
  gtk_widget_set_direction (GTK_WIDGET (self->titles), GTK_TEXT_DIR_LTR);
  self->problem =
      g_object_new (GTK_TYPE_LABEL, "xalign", 0.0F, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR,
                    "visible", FALSE, "css-classes", (const char *[]){ "page-tools", NULL }, NULL);

  self->view = hw_text_view_new (_ ("Disassembly"));
  gtk_widget_set_has_tooltip (GTK_WIDGET (self->view), TRUE);
  g_signal_connect_swapped (self->view, "query-tooltip", G_CALLBACK (explain_row), self);
  self->buffer = gtk_text_view_get_buffer (self->view);
  gtk_text_buffer_create_tag (self->buffer, "gap", "pixels-above-lines", 12, NULL);
  gtk_text_buffer_create_tag (self->buffer, "same-line", "weight", PANGO_WEIGHT_BOLD, NULL);
  for (guint heat = 0; heat < N_HEATS; heat++)
    self->heats[heat] =
        gtk_text_buffer_create_tag (self->buffer, NULL, "paragraph-background-rgba",
                                    &(GdkRGBA){ 1, 0.47F, 0, 0.09F * (float) (heat + 1) }, NULL);
  g_signal_connect_object (self->buffer, "notify::cursor-position", G_CALLBACK (cursor_moved), self,
                           G_CONNECT_SWAPPED);

  gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->titles));
  gtk_box_append (GTK_BOX (self), g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", self->view,
                                                "vexpand", TRUE, NULL));
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->problem));
}

HwCodeView *
hw_code_view_new (void)
{
  return g_object_new (HW_TYPE_CODE_VIEW, "orientation", GTK_ORIENTATION_VERTICAL, NULL);
}

GtkTextView *
hw_code_view_get_text_view (HwCodeView *self)
{
  return self->view;
}
