/* What the views share to look and read alike: style, colours and wording. Main thread. */
#pragma once

#include "engine/query/hw-colour.h"
#include "ui/analysis/hw-analysis.h"

#define HW_VIEWS_RESOURCE(name) "/org/hotwick/Hotwick/views/" name

/* The colours of a drawing. */
typedef struct {
  gboolean dark;
  gboolean high_contrast;
  GdkRGBA foreground;
  GdkRGBA background;
  GdkRGBA accent;
} HwPalette;

/* Adds the views' style sheet and icons to the display, once. */
void hw_style_install (void);
HwPalette hw_palette_of (GtkWidget *widget);

HwColourScheme hw_style_get_scheme (HwAnalysis *analysis);
/* The colour that stands for @item in legends and lists. */
HwColour hw_style_get_swatch (HwAnalysis *analysis, const HwProfile *profile, HwItem item);

void hw_set_source_colour (cairo_t *cr, HwColour colour, double alpha);
void hw_set_source_rgba (cairo_t *cr, const GdkRGBA *colour, double alpha);
void hw_rounded_rectangle (cairo_t *cr, double x, double y, double width, double height,
                           double radius);

/* Returns a new label for plain text that starts at the start, and is cut short if need be. @text
 * and @css_class may be NULL. */
GtkWidget *hw_label_new (const char *text, const char *css_class);
/* A name that wraps in @widget, or in a label inside it, gains no hyphen that it does not have. */
void hw_forbid_hyphens (gpointer widget);
/* Takes @text, and hides @label if that is NULL or empty. */
void hw_label_take_text (GtkLabel *label, char *text);
/* GTK's own label breaks only between words, which a template's name may not have. */
void hw_tooltip_show_names (GtkTooltip *tooltip, const char *text, gboolean is_markup);
void hw_widget_set_class (gpointer widget, const char *css_class, gboolean set);
/* Sets the name that a screen reader says. */
void hw_widget_set_label (gpointer widget, const char *label);
void hw_box_remove_all (GtkBox *box);
/* Returns whether @content differs from the last call's for @widget. Rebuilding buttons on every
 * update of a recording would take them from under the pointer and the focus. */
gboolean hw_widget_content_changed (gpointer widget, const char *content);

/* These return new plain text. A label is printable, and shortened if it is past all reading. */
char *hw_dup_label (const HwProfile *profile, HwItem item);
/* "cc1plus parser.cc (2824)". These two tell of arguments, so they are for no export. */
char *hw_dup_process_title (const HwProfile *profile, guint32 process);
/* A thread that is all of its process, among others, goes by that. */
gboolean hw_thread_goes_by_process (const HwProfile *profile, guint32 thread);
char *hw_dup_thread_title (const HwProfile *profile, guint32 thread);
/* "3 threads", "2 processes" or "2 processes, 5 threads", of those set in @mask, or of all. */
char *hw_dup_thread_count (const HwProfile *profile, const guint8 *mask);
/* "310 ms (12.5%)". */
char *hw_dup_cost (const HwMetric *metric, gint64 weight, gint64 whole);
/* "1.20 s – 1.45 s (250 ms)". */
char *hw_dup_range (gint64 from, gint64 to);
/* The same for the range of @query, whose open ends stand for 0 and @end. */
char *hw_dup_query_range (const HwQuery *query, gint64 end);

/* Appends markup in which the arguments stay text. */
void hw_append_markup (GString *markup, const char *format, ...) G_GNUC_PRINTF (2, 3);
