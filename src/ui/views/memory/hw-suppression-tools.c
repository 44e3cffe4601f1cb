#include "config.h"

#include "ui/views/memory/hw-suppression-tools.h"

#include "engine/formats/hw-suppression-file.h"
#include "ui/analysis/hw-analysis-watch.h"
#include "ui/compat/hw-file-dialog.h"
#include "ui/views/common/hw-style.h"

#include <glib/gi18n.h>

struct _HwSuppressionTools {
  GtkBox parent_instance;

  HwAnalysis *analysis;
  GtkWidget *clear;
  GtkLabel *failure;
};

G_DEFINE_FINAL_TYPE (HwSuppressionTools, hw_suppression_tools, GTK_TYPE_BOX)

void
hw_suppression_tools_load (HwSuppressionTools *self, const char *path)
{
  GVariant *old = hw_analysis_get_option (self->analysis, "suppressions");
  g_autoptr (GPtrArray) patterns = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GError) error = NULL;

  for (gsize i = 0; i < g_variant_n_children (old); i++) {
    char *pattern;

    g_variant_get_child (old, i, "s", &pattern);
    g_ptr_array_add (patterns, pattern);
  }
  if (hw_suppression_file_load (path, patterns, &error))
    hw_analysis_set_option (
        self->analysis, "suppressions",
        g_variant_new_strv ((const char *const *) patterns->pdata, patterns->len));
  hw_label_take_text (self->failure, error != NULL ? hw_text_printable (error->message) : NULL);
}

static void
file_chosen (gpointer self, const char *path)
{
  if (path != NULL)
    hw_suppression_tools_load (self, path);
}

static void
choose_file (HwSuppressionTools *self)
{
  hw_file_dialog_present (&(HwFileDialog){ HW_FILE_OPEN, _ ("Load LeakSanitizer Suppressions") },
                          self, file_chosen);
}

static void
clear_patterns (HwSuppressionTools *self)
{
  hw_analysis_set_option (self->analysis, "suppressions", g_variant_new_strv (NULL, 0));
}

static void
options_changed (GtkWidget *widget, HwParts changed)
{
  HwSuppressionTools *self = HW_SUPPRESSION_TOOLS (widget);

  gtk_widget_set_visible (self->clear, g_variant_n_children (hw_analysis_get_option (
                                           self->analysis, "suppressions")) > 0);
}

static void
hw_suppression_tools_class_init (HwSuppressionToolsClass *klass)
{
}

static void
hw_suppression_tools_init (HwSuppressionTools *self)
{
  GtkBox *buttons = GTK_BOX (gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6));
  GtkWidget *load = g_object_new (GTK_TYPE_BUTTON, "label", _ ("Load…"), "tooltip-text",
                                  _ ("Load LeakSanitizer Suppressions"), NULL);

  self->clear = g_object_new (GTK_TYPE_BUTTON, "label", _ ("Clear"), "tooltip-text",
                              _ ("Forget the Suppressions That Were Loaded"), NULL);
  self->failure = g_object_new (GTK_TYPE_LABEL, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR,
                                "xalign", 0.0, "max-width-chars", 1, "visible", FALSE,
                                "accessible-role", GTK_ACCESSIBLE_ROLE_ALERT, NULL);
  gtk_widget_add_css_class (GTK_WIDGET (self->failure), "error");
  g_signal_connect_swapped (load, "clicked", G_CALLBACK (choose_file), self);
  g_signal_connect_swapped (self->clear, "clicked", G_CALLBACK (clear_patterns), self);

  gtk_box_append (buttons,
                  g_object_new (GTK_TYPE_CHECK_BUTTON, "label", _ ("Built In"), "tooltip-text",
                                _ ("Set Aside What libc, libstdc++ and GLib Keep on Purpose"),
                                "action-name", "view.builtin-suppressions", "hexpand", TRUE, NULL));
  gtk_box_append (buttons, self->clear);
  gtk_box_append (buttons, load);
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (buttons));
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->failure));
}

GtkWidget *
hw_suppression_tools_new (HwAnalysis *analysis)
{
  HwSuppressionTools *self = g_object_new (HW_TYPE_SUPPRESSION_TOOLS, "orientation",
                                           GTK_ORIENTATION_VERTICAL, "spacing", 6, NULL);

  self->analysis = analysis;
  hw_analysis_watch (analysis, GTK_WIDGET (self), HW_PART_OPTIONS, options_changed);
  return GTK_WIDGET (self);
}
