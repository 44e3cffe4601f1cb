#include "config.h"

#include "ui/pages/hw-output-page.h"

#include "engine/query/hw-text.h"
#include "ui/hw-features.h"
#include "ui/pages/hw-log-view.h"
#include "ui/pages/hw-terminal-view.h"

#include <glib/gi18n.h>

struct _HwOutputPage {
  AdwBin parent_instance;
  guint32 n_messages; /* that are in the log */
  HwStartedProgram *program;
  GtkWidget *terminal; /* or NULL; in the stack, in place of the output */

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
take_output (HwOutputPage *self)
{
  g_autofree char *text = hw_console_take (hw_started_program_get_console (self->program));

  hw_output_page_append (self, text);
}

static void
dispose (GObject *object)
{
  HwOutputPage *self = HW_OUTPUT_PAGE (object);

  if (self->program != NULL)
    g_signal_handlers_disconnect_by_data (self->program, self);
  g_clear_object (&self->program);
  G_OBJECT_CLASS (hw_output_page_parent_class)->dispose (object);
}

static void
hw_output_page_class_init (HwOutputPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = dispose;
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
  g_signal_connect_after (self, "map", G_CALLBACK (hw_output_page_focus_if_wanted), NULL);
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

static void
show_program (HwOutputPage *self, HwStartedProgram *program, GtkWidget *terminal)
{
  self->program = g_object_ref (program);
  self->terminal = terminal;
  if (terminal != NULL) {
    gtk_stack_add_child (self->stack, terminal);
    gtk_stack_set_visible_child (self->stack, terminal);
  } else {
    g_signal_connect_swapped (program, "output-updated", G_CALLBACK (take_output), self);
  }
}

void
hw_output_page_follow (HwOutputPage *self, HwStartedProgram *program)
{
  GtkWidget *terminal = NULL;

#if HW_HAVE_VTE
  if (hw_started_program_takes_input (program))
    terminal = hw_terminal_view_new (program);
#endif
  show_program (self, program, terminal);
}

void
hw_output_page_take_over (HwOutputPage *self, HwOutputPage *earlier)
{
  g_autoptr (GtkWidget) terminal = NULL;

  g_signal_handlers_disconnect_by_data (earlier->program, earlier);
  if (g_set_object (&terminal, g_steal_pointer (&earlier->terminal)))
    gtk_stack_remove (earlier->stack, terminal);
  show_program (self, earlier->program, terminal);
}

void
hw_output_page_focus_if_wanted (HwOutputPage *self)
{
#if HW_HAVE_VTE
  if (self->terminal != NULL && gtk_widget_get_mapped (self->terminal) &&
      hw_started_program_wants_input (self->program))
    hw_terminal_view_focus (self->terminal);
#endif
}

void
hw_output_page_append (HwOutputPage *self, const char *text)
{
  if (*text == '\0')
    return;
#if HW_HAVE_VTE
  if (self->terminal != NULL) {
    hw_terminal_view_append (self->terminal, text);
    return;
  }
#endif
  hw_log_view_append (self->output, text);
  gtk_stack_set_visible_child (self->stack, GTK_WIDGET (self->output));
}
