#include "ui/views/source/hw-text-views.h"

#include "ui/views/common/hw-style.h"

GtkTextView *
hw_text_view_new (const char *label)
{
  GtkTextView *self = g_object_new (GTK_SOURCE_TYPE_VIEW, "editable", FALSE, "monospace", TRUE,
                                    "highlight-current-line", TRUE, "tab-width", 4, "left-margin",
                                    6, "bottom-margin", 12, NULL);

  gtk_widget_set_direction (GTK_WIDGET (self), GTK_TEXT_DIR_LTR);
  hw_widget_set_label (self, label);
  gtk_text_buffer_set_enable_undo (gtk_text_view_get_buffer (self), FALSE);
  return self;
}

void
hw_text_view_follow_style (GtkTextView *self)
{
  gtk_source_buffer_set_style_scheme (
      GTK_SOURCE_BUFFER (gtk_text_view_get_buffer (self)),
      gtk_source_style_scheme_manager_get_scheme (
          gtk_source_style_scheme_manager_get_default (),
          hw_palette_of (GTK_WIDGET (self)).dark ? "Adwaita-dark" : "Adwaita"));
}

guint32
hw_text_view_get_line (GtkTextView *self)
{
  GtkTextBuffer *buffer = gtk_text_view_get_buffer (self);
  GtkTextIter cursor;

  gtk_text_buffer_get_iter_at_mark (buffer, &cursor, gtk_text_buffer_get_insert (buffer));
  return gtk_text_iter_get_line (&cursor) + 1;
}

static void
scroll_to_cursor (GtkTextView *self)
{
  gtk_text_view_scroll_to_mark (self, gtk_text_buffer_get_insert (gtk_text_view_get_buffer (self)),
                                0, TRUE, 1, 0.4);
}

static gboolean
scroll_when_idle (gpointer self)
{
  scroll_to_cursor (self);
  return G_SOURCE_REMOVE;
}

/* The view then measures its lines, at a higher priority, and does not scroll while it does. */
static gboolean
scroll_once_laid_out (GtkWidget *widget, GdkFrameClock *clock, gpointer unused)
{
  if (gtk_widget_get_height (widget) == 0)
    return gtk_widget_get_mapped (widget);
  g_idle_add_full (G_PRIORITY_DEFAULT_IDLE, scroll_when_idle, g_object_ref (widget),
                   g_object_unref);
  return G_SOURCE_REMOVE;
}

void
hw_text_view_go_to_line (GtkTextView *self, guint32 line)
{
  GtkTextBuffer *buffer = gtk_text_view_get_buffer (self);
  GtkTextIter iter;

  gtk_text_buffer_get_iter_at_line (buffer, &iter, (int) CLAMP (line, 1, G_MAXINT) - 1);
  gtk_text_buffer_place_cursor (buffer, &iter);
  /* A view without a height measures too few lines to find the place. */
  if (gtk_widget_get_height (GTK_WIDGET (self)) == 0)
    gtk_widget_add_tick_callback (GTK_WIDGET (self), scroll_once_laid_out, NULL, NULL);
  else
    scroll_to_cursor (self);
}

/* The context does not keep its buffer, so the buffer can keep it. */
static GtkSourceSearchContext *
get_context (GtkTextView *self)
{
  GObject *buffer = G_OBJECT (gtk_text_view_get_buffer (self));

  if (g_object_get_data (buffer, "hw-search") == NULL)
    g_object_set_data_full (buffer, "hw-search",
                            gtk_source_search_context_new (GTK_SOURCE_BUFFER (buffer), NULL),
                            g_object_unref);
  return g_object_get_data (buffer, "hw-search");
}

void
hw_text_view_follow_search (GtkTextView *self, HwAnalysis *analysis)
{
  GtkSourceSearchSettings *settings = gtk_source_search_context_get_settings (get_context (self));
  const char *text = hw_analysis_get_choice (analysis, "search-text");
  g_autofree char *lower = g_utf8_strdown (text, -1);

  gtk_source_search_settings_set_wrap_around (settings, TRUE);
  gtk_source_search_settings_set_case_sensitive (settings, !g_str_equal (text, lower));
  gtk_source_search_settings_set_regex_enabled (settings,
                                                hw_analysis_get_flag (analysis, "search-regex"));
  gtk_source_search_settings_set_search_text (settings,
                                              hw_analysis_get_search (analysis) ? text : NULL);
}

gboolean
hw_text_view_go_to_match (GtkTextView *self)
{
  GtkTextIter from, match;

  gtk_text_buffer_get_iter_at_line (gtk_text_view_get_buffer (self), &from,
                                    (int) hw_text_view_get_line (self) - 1);
  if (!gtk_source_search_context_forward (get_context (self), &from, &match, NULL, NULL))
    return FALSE;
  hw_text_view_go_to_line (self, gtk_text_iter_get_line (&match) + 1);
  return TRUE;
}
