#include "ui/pages/hw-log-view.h"

#include "ui/state/hw-settings.h"

#define FLUSH_MS 200
/* Long lines use up the allowance sooner. */
#define BYTES_PER_LINE 100

struct _HwLogView {
  AdwBin parent_instance;
  GtkTextView *view;
  GtkWidget *notice;

  GString *pending;
  gboolean skipped; /* text was dropped between the buffer's and the pending */
  gsize column;     /* bytes in the buffer's last line */
  gboolean following;
  guint scroll_source;
  guint flush_source;
};

G_DEFINE_FINAL_TYPE (HwLogView, hw_log_view, ADW_TYPE_BIN)

static guint
get_max_lines (void)
{
  return g_settings_get_uint (hw_settings_get (), "output-lines");
}

static gboolean
is_continuation (char byte)
{
  return (byte & 0xc0) == 0x80;
}

static void
trim_pending (HwLogView *self, guint max_lines)
{
  const char *text = self->pending->str;
  gsize floor = self->pending->len - MIN (self->pending->len, (gsize) max_lines * BYTES_PER_LINE);
  gsize start = self->pending->len;
  guint lines = 0;

  while (start > floor && (text[start - 1] != '\n' || ++lines <= max_lines))
    start--;
  while (is_continuation (text[start]))
    start++;
  if (start > 0) {
    g_string_erase (self->pending, 0, (gssize) start);
    self->skipped = TRUE;
  }
}

static void
insert_pending (HwLogView *self, GtkTextBuffer *buffer)
{
  g_autoptr (GString) broken = g_string_sized_new (self->pending->len);
  GtkTextIter end;

  for (const char *c = self->pending->str; *c != '\0'; c++) {
    if (*c == '\n' || *c == '\r') {
      self->column = 0;
    } else if (self->column++ >= HW_LOG_MAX_LINE_BYTES && !is_continuation (*c)) {
      g_string_append_c (broken, '\n');
      self->column = 1;
    }
    g_string_append_c (broken, *c);
  }
  g_string_truncate (self->pending, 0);
  gtk_text_buffer_get_end_iter (buffer, &end);
  gtk_text_buffer_insert (buffer, &end, broken->str, (int) broken->len);
}

static gboolean
trim_buffer (GtkTextBuffer *buffer, guint max_lines)
{
  int extra_lines = gtk_text_buffer_get_line_count (buffer) - 1 - (int) max_lines;
  int extra_chars = gtk_text_buffer_get_char_count (buffer) - (int) max_lines * BYTES_PER_LINE;
  GtkTextIter start, cut;

  gtk_text_buffer_get_iter_at_offset (buffer, &cut, MAX (extra_chars, 0));
  if (extra_lines > gtk_text_iter_get_line (&cut))
    gtk_text_iter_set_line (&cut, extra_lines);
  if (gtk_text_iter_is_start (&cut))
    return FALSE;
  gtk_text_buffer_get_start_iter (buffer, &start);
  gtk_text_buffer_delete (buffer, &start, &cut);
  return TRUE;
}

static gboolean
scroll_to_end (gpointer data)
{
  HwLogView *self = data;
  GtkAdjustment *adjustment = gtk_scrollable_get_vadjustment (GTK_SCROLLABLE (self->view));

  gtk_adjustment_set_value (adjustment, gtk_adjustment_get_upper (adjustment));
  self->scroll_source = 0;
  return G_SOURCE_REMOVE;
}

/* The text's height is only an estimate at first, and changes as its lines are laid out. */
static void
follow (HwLogView *self)
{
  if (self->following && self->scroll_source == 0 && gtk_widget_get_mapped (GTK_WIDGET (self)))
    self->scroll_source = g_idle_add_full (G_PRIORITY_HIGH_IDLE, scroll_to_end, self, NULL);
}

static void
on_scrolled (HwLogView *self, GtkAdjustment *adjustment)
{
  double last = gtk_adjustment_get_upper (adjustment) - gtk_adjustment_get_page_size (adjustment);

  /* While a scroll to the end is due, it is the view that moves, not the user. */
  if (self->scroll_source == 0)
    self->following = gtk_adjustment_get_value (adjustment) >= last - 1;
}

static gboolean
flush (gpointer data)
{
  HwLogView *self = data;
  GtkTextBuffer *buffer = gtk_text_view_get_buffer (self->view);
  guint max_lines = get_max_lines ();

  self->flush_source = 0;
  trim_pending (self, max_lines);
  self->following |= self->skipped;
  follow (self);
  if (self->skipped) {
    gtk_text_buffer_set_text (buffer, "", 0);
    self->column = 0;
  }
  insert_pending (self, buffer);
  if (trim_buffer (buffer, max_lines) || self->skipped)
    gtk_widget_set_visible (self->notice, TRUE);
  self->skipped = FALSE;
  return G_SOURCE_REMOVE;
}

/* Nothing is laid out for a page that nobody sees. */
static void
queue_flush (HwLogView *self, guint delay)
{
  if (self->flush_source == 0 && self->pending->len > 0 &&
      gtk_widget_get_mapped (GTK_WIDGET (self)))
    self->flush_source = g_timeout_add (delay, flush, self);
}

static void
on_map (HwLogView *self)
{
  queue_flush (self, 0);
}

static void
dispose (GObject *object)
{
  g_clear_handle_id (&HW_LOG_VIEW (object)->flush_source, g_source_remove);
  g_clear_handle_id (&HW_LOG_VIEW (object)->scroll_source, g_source_remove);
  G_OBJECT_CLASS (hw_log_view_parent_class)->dispose (object);
}

static void
finalize (GObject *object)
{
  g_string_free (HW_LOG_VIEW (object)->pending, TRUE);
  G_OBJECT_CLASS (hw_log_view_parent_class)->finalize (object);
}

static void
hw_log_view_class_init (HwLogViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = dispose;
  G_OBJECT_CLASS (klass)->finalize = finalize;
  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/org/hotwick/Hotwick/pages/hw-log-view.ui");
  gtk_widget_class_bind_template_child (widget_class, HwLogView, view);
  gtk_widget_class_bind_template_child (widget_class, HwLogView, notice);
  gtk_widget_class_bind_template_callback (widget_class, on_map);
  gtk_widget_class_bind_template_callback (widget_class, follow);
  gtk_widget_class_bind_template_callback (widget_class, on_scrolled);
}

static void
hw_log_view_init (HwLogView *self)
{
  self->pending = g_string_new (NULL);
  self->following = TRUE;
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_text_buffer_set_enable_undo (gtk_text_view_get_buffer (self->view), FALSE);
  /* As in a terminal. */
  gtk_widget_set_direction (GTK_WIDGET (self->view), GTK_TEXT_DIR_LTR);
}

void
hw_log_view_set_label (HwLogView *self, const char *label)
{
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->view), GTK_ACCESSIBLE_PROPERTY_LABEL, label,
                                  -1);
}

void
hw_log_view_append (HwLogView *self, const char *text)
{
  guint max_lines = get_max_lines ();

  g_string_append (self->pending, text);
  if (self->pending->len > (gsize) 2 * max_lines * BYTES_PER_LINE)
    trim_pending (self, max_lines);
  queue_flush (self, FLUSH_MS);
}
