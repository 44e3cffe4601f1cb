#include "config.h"

#include "ui/views/common/hw-style.h"

#include "engine/query/hw-process-names.h"
#include "engine/query/hw-text.h"

#include <adwaita.h>
#include <glib/gi18n.h>
#include <math.h>

#define MAX_LABEL_CHARS 400
#define TOOLTIP_CHARS 60

void
hw_style_install (void)
{
  static gboolean installed;
  GdkDisplay *display = gdk_display_get_default ();
  g_autoptr (GtkCssProvider) provider = NULL;

  if (installed || display == NULL)
    return;
  installed = TRUE;

  provider = gtk_css_provider_new ();
  gtk_css_provider_load_from_resource (provider, HW_VIEWS_RESOURCE ("views.css"));
  gtk_style_context_add_provider_for_display (display, GTK_STYLE_PROVIDER (provider),
                                              GTK_STYLE_PROVIDER_PRIORITY_APPLICATION);
  gtk_icon_theme_add_resource_path (gtk_icon_theme_get_for_display (display),
                                    HW_VIEWS_RESOURCE ("icons"));
}

HwPalette
hw_palette_of (GtkWidget *widget)
{
  AdwStyleManager *manager = adw_style_manager_get_default ();
  GtkStyleContext *context = gtk_widget_get_style_context (widget);
  HwPalette palette = {
    .dark = adw_style_manager_get_dark (manager),
    .high_contrast = adw_style_manager_get_high_contrast (manager),
  };

  gtk_style_context_get_color (context, &palette.foreground);
  if (!gtk_style_context_lookup_color (context, "view_bg_color", &palette.background))
    gdk_rgba_parse (&palette.background, palette.dark ? "#1e1e1e" : "white");
  if (!gtk_style_context_lookup_color (context, "accent_bg_color", &palette.accent))
    gdk_rgba_parse (&palette.accent, "#3584e4");
  return palette;
}

HwColourScheme
hw_style_get_scheme (HwAnalysis *analysis)
{
  return g_str_equal (hw_analysis_get_choice (analysis, "colours"), "module") ? HW_COLOUR_BY_MODULE
                                                                              : HW_COLOUR_BY_KIND;
}

HwColour
hw_style_get_swatch (HwAnalysis *analysis, const HwProfile *profile, HwItem item)
{
  gboolean dark = adw_style_manager_get_dark (adw_style_manager_get_default ());
  const char *module = item.kind == HW_ITEM_MODULE ? hw_item_get_name (profile, item)
                                                   : hw_item_get_module (profile, item);

  if (hw_style_get_scheme (analysis) == HW_COLOUR_BY_MODULE && *module != '\0')
    return hw_colour_for_module (module, dark);
  return hw_colour_for_kind (hw_item_get_code_kind (profile, item), dark);
}

void
hw_set_source_colour (cairo_t *cr, HwColour colour, double alpha)
{
  cairo_set_source_rgba (cr, colour.red, colour.green, colour.blue, alpha);
}

void
hw_set_source_rgba (cairo_t *cr, const GdkRGBA *colour, double alpha)
{
  cairo_set_source_rgba (cr, colour->red, colour->green, colour->blue, colour->alpha * alpha);
}

void
hw_rounded_rectangle (cairo_t *cr, double x, double y, double width, double height, double radius)
{
  radius = fmax (fmin (radius, fmin (width, height) / 2), 0);
  cairo_new_sub_path (cr);
  cairo_arc (cr, x + width - radius, y + radius, radius, -G_PI_2, 0);
  cairo_arc (cr, x + width - radius, y + height - radius, radius, 0, G_PI_2);
  cairo_arc (cr, x + radius, y + height - radius, radius, G_PI_2, G_PI);
  cairo_arc (cr, x + radius, y + radius, radius, G_PI, 3 * G_PI_2);
  cairo_close_path (cr);
}

GtkWidget *
hw_label_new (const char *text, const char *css_class)
{
  GtkWidget *label = gtk_label_new (text);

  gtk_label_set_xalign (GTK_LABEL (label), 0);
  gtk_label_set_ellipsize (GTK_LABEL (label), PANGO_ELLIPSIZE_END);
  if (css_class != NULL)
    gtk_widget_add_css_class (label, css_class);
  return label;
}

void
hw_forbid_hyphens (gpointer widget)
{
  if (GTK_IS_LABEL (widget)) {
    g_autoptr (PangoAttrList) attributes = pango_attr_list_new ();

    pango_attr_list_insert (attributes, pango_attr_insert_hyphens_new (FALSE));
    gtk_label_set_attributes (widget, attributes);
  }
  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    hw_forbid_hyphens (child);
}

void
hw_tooltip_show_names (GtkTooltip *tooltip, const char *text, gboolean is_markup)
{
  GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "use-markup", is_markup, "label", text, "xalign",
                                   0.0F, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR,
                                   "max-width-chars", TOOLTIP_CHARS, NULL);

  hw_forbid_hyphens (label);
  gtk_tooltip_set_custom (tooltip, label);
}

void
hw_label_take_text (GtkLabel *label, char *text)
{
  if (!g_str_equal (gtk_label_get_text (label), text ? text : ""))
    gtk_label_set_text (label, text ? text : "");
  gtk_widget_set_visible (GTK_WIDGET (label), text != NULL && *text != '\0');
  g_free (text);
}

void
hw_widget_set_class (gpointer widget, const char *css_class, gboolean set)
{
  if (set)
    gtk_widget_add_css_class (widget, css_class);
  else
    gtk_widget_remove_css_class (widget, css_class);
}

void
hw_widget_set_label (gpointer widget, const char *label)
{
  gtk_accessible_update_property (widget, GTK_ACCESSIBLE_PROPERTY_LABEL, label, -1);
}

void
hw_box_remove_all (GtkBox *box)
{
  GtkWidget *child;

  while ((child = gtk_widget_get_first_child (GTK_WIDGET (box))) != NULL)
    gtk_box_remove (box, child);
}

gboolean
hw_widget_content_changed (gpointer widget, const char *content)
{
  if (g_strcmp0 (g_object_get_data (widget, "hw-content"), content) == 0)
    return FALSE;
  g_object_set_data_full (widget, "hw-content", g_strdup (content), g_free);
  return TRUE;
}

char *
hw_dup_label (const HwProfile *profile, HwItem item)
{
  g_autofree char *label = NULL;
  g_autofree char *fitted = NULL;

  if (item.kind == HW_ITEM_ROOT)
    return g_strdup (C_ ("root of a call tree", "All"));
  label = hw_item_dup_label (profile, item);
  fitted = hw_text_fit (label, MAX_LABEL_CHARS);
  return hw_text_printable (fitted);
}

char *
hw_dup_process_title (const HwProfile *profile, guint32 process)
{
  g_autofree char *label = NULL;
  g_autofree char *title = NULL;

  if (profile->strings[profile->processes[process].command][0] == '\0')
    return hw_dup_label (profile, (HwItem){ HW_ITEM_PROCESS, process });
  label = hw_process_dup_label (profile, process);
  title = g_strdup_printf ("%s (%u)", label, profile->processes[process].pid);
  return hw_text_printable (title);
}

gboolean
hw_thread_goes_by_process (const HwProfile *profile, guint32 thread)
{
  guint32 process = profile->threads[thread].process;
  gboolean is_alone = profile->n_threads > 1 && profile->processes[process].command != 0;

  for (guint32 i = 0; is_alone && i < profile->n_threads; i++)
    is_alone = i == thread || profile->threads[i].process != process;
  return is_alone;
}

char *
hw_dup_thread_title (const HwProfile *profile, guint32 thread)
{
  return hw_thread_goes_by_process (profile, thread)
             ? hw_dup_process_title (profile, profile->threads[thread].process)
             : hw_dup_label (profile, (HwItem){ HW_ITEM_THREAD, thread });
}

char *
hw_dup_thread_count (const HwProfile *profile, const guint8 *mask)
{
  g_autoptr (GHashTable) pids = g_hash_table_new (NULL, NULL);
  g_autofree char *processes = NULL;
  g_autofree char *threads = NULL;
  guint n_threads = 0, n_processes;
  gboolean has_second_threads = FALSE;

  for (guint32 i = 0; i < profile->n_threads; i++) {
    const HwThread *thread = &profile->threads[i];
    guint32 pid = profile->processes[thread->process].pid;
    gpointer first_tid;

    if (mask != NULL && !mask[i])
      continue;
    /* After an exec(), the same thread has another row. */
    if (!g_hash_table_lookup_extended (pids, GUINT_TO_POINTER (pid), NULL, &first_tid))
      g_hash_table_insert (pids, GUINT_TO_POINTER (pid), GUINT_TO_POINTER (thread->tid));
    else if (thread->tid != 0 && thread->tid == GPOINTER_TO_UINT (first_tid))
      continue;
    else
      has_second_threads = TRUE;
    n_threads++;
  }

  n_processes = g_hash_table_size (pids);
  threads = g_strdup_printf (ngettext ("%u thread", "%u threads", n_threads), n_threads);
  processes = g_strdup_printf (ngettext ("%u process", "%u processes", n_processes), n_processes);
  if (n_processes <= 1)
    return g_steal_pointer (&threads);
  if (!has_second_threads)
    return g_steal_pointer (&processes);
  /* Translators: as in "2 processes, 5 threads". */
  return g_strdup_printf (C_ ("processes and threads", "%s, %s"), processes, threads);
}

char *
hw_dup_cost (const HwMetric *metric, gint64 weight, gint64 whole)
{
  g_autofree char *amount = hw_text_weight (metric, weight, HW_TEXT_LOCAL);
  g_autofree char *share = hw_text_percent (hw_share (weight, whole), HW_TEXT_LOCAL);

  /* Translators: an amount and its share, such as "310 ms (12.5%)". */
  return g_strdup_printf (C_ ("cost", "%s (%s)"), amount, share);
}

char *
hw_dup_range (gint64 from, gint64 to)
{
  g_autofree char *start = hw_text_duration (from, HW_TEXT_LOCAL);
  g_autofree char *end = hw_text_duration (to, HW_TEXT_LOCAL);
  g_autofree char *length = hw_text_duration ((gint64) ((guint64) to - from), HW_TEXT_LOCAL);

  /* Translators: the start, end and length of a range of time. */
  return g_strdup_printf (_ ("%s – %s (%s)"), start, end, length);
}

char *
hw_dup_query_range (const HwQuery *query, gint64 end)
{
  return hw_dup_range (MAX (query->from, 0), query->to == HW_TIME_MAX ? end : query->to);
}

void
hw_append_markup (GString *markup, const char *format, ...)
{
  g_autofree char *piece = NULL;
  va_list args;

  va_start (args, format);
  piece = g_markup_vprintf_escaped (format, args);
  va_end (args);
  g_string_append (markup, piece);
}
