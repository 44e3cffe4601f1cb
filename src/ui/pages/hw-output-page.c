#include "config.h"

#include "ui/pages/hw-output-page.h"

#include "engine/query/hw-text.h"
#include "ui/pages/hw-log-view.h"

#include <glib/gi18n.h>

struct _HwOutputPage {
  AdwBin parent_instance;
  guint32 n_messages; /* that are in the log */

  GtkStack *stack;
  AdwStatusPage *empty;
  HwLogView *output;
  GtkWidget *log_pane;
  HwLogView *log;
};

G_DEFINE_FINAL_TYPE (HwOutputPage, hw_output_page, ADW_TYPE_BIN)

static void
update_log (HwOutputPage *self, GParamSpec *unused, HwAnalysis *analysis)
{
  HwProfile *profile = hw_analysis_get_profile (analysis);

  for (; profile != NULL && self->n_messages < profile->n_messages; self->n_messages++) {
    const HwMessage *message = &profile->messages[self->n_messages];
    g_autofree char *text = hw_text_printable (profile->strings[message->text]);
    g_autofree char *line =
        g_strdup_printf ("%8.3f  %s%s\n", (double) message->time / 1e9,
                         message->level == HW_MESSAGE_WARNING ? _ ("Warning: ") : "", text);

    hw_log_view_append (self->log, line);
    gtk_widget_set_visible (self->log_pane, TRUE);
  }
}

static void
hw_output_page_class_init (HwOutputPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  g_type_ensure (HW_TYPE_LOG_VIEW);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/org/hotwick/Hotwick/pages/hw-output-page.ui");
  gtk_widget_class_bind_template_child (widget_class, HwOutputPage, stack);
  gtk_widget_class_bind_template_child (widget_class, HwOutputPage, empty);
  gtk_widget_class_bind_template_child (widget_class, HwOutputPage, output);
  gtk_widget_class_bind_template_child (widget_class, HwOutputPage, log_pane);
  gtk_widget_class_bind_template_child (widget_class, HwOutputPage, log);
}

static void
hw_output_page_init (HwOutputPage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  hw_log_view_set_label (self->output, _ ("Output"));
  hw_log_view_set_label (self->log, _ ("Profiler Log"));
}

GtkWidget *
hw_output_page_new (HwAnalysis *analysis, const char *why_empty)
{
  HwOutputPage *self = g_object_new (HW_TYPE_OUTPUT_PAGE, NULL);

  adw_status_page_set_description (self->empty, why_empty);
  g_signal_connect_object (analysis, "notify::profile", G_CALLBACK (update_log), self,
                           G_CONNECT_SWAPPED);
  update_log (self, NULL, analysis);
  return GTK_WIDGET (self);
}

void
hw_output_page_append (HwOutputPage *self, const char *text)
{
  if (*text == '\0')
    return;
  hw_log_view_append (self->output, text);
  gtk_stack_set_visible_child (self->stack, GTK_WIDGET (self->output));
}
