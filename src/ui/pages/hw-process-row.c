#include "config.h"

#include "ui/pages/hw-process-row.h"

#include "engine/query/hw-text.h"
#include "engine/runtimes/hw-runtime.h"
#include "ui/views/common/hw-style.h"

#include <glib/gi18n.h>

struct _HwProcessRow {
  GtkListBoxRow parent_instance;
  guint32 pid;
  guint64 birth;
  guint rank;

  GtkLabel *name;
  GtkLabel *command;
  GtkLabel *runtime;
  GtkLabel *id;
  GtkLabel *cpu;
};

G_DEFINE_FINAL_TYPE (HwProcessRow, hw_process_row, GTK_TYPE_LIST_BOX_ROW)

static const char *
get_runtime_title (const HwRuntime *runtime)
{
  return runtime != NULL ? runtime->title : C_ ("runtime", "Native");
}

static void
set_foreign_text (GtkLabel *label, const char *bytes)
{
  g_autofree char *valid = g_utf8_make_valid (bytes, -1);
  g_autofree char *text = hw_text_printable (valid);

  gtk_label_set_label (label, text);
}

void
hw_process_row_update (HwProcessRow *self, const HwListedProcess *process, guint rank)
{
  g_autofree char *id = g_strdup_printf ("%u", process->pid);
  g_autofree char *cpu = hw_text_percent (process->cpu, HW_TEXT_LOCAL);

  self->pid = process->pid;
  self->birth = process->birth;
  self->rank = rank;
  set_foreign_text (self->name, process->name);
  set_foreign_text (self->command, process->command);
  gtk_label_set_label (self->runtime, get_runtime_title (process->runtime));
  gtk_label_set_label (self->id, id);
  gtk_label_set_label (self->cpu, cpu);
  hw_widget_set_class (self->cpu, "dim-label", process->cpu <= 0);
}

guint32
hw_process_row_get_pid (HwProcessRow *self)
{
  return self->pid;
}

guint
hw_process_row_get_rank (HwProcessRow *self)
{
  return self->rank;
}

gboolean
hw_process_row_shows (HwProcessRow *self, const HwListedProcess *process)
{
  return process != NULL && process->pid == self->pid && process->birth == self->birth;
}

gboolean
hw_process_matches (const HwListedProcess *process, GStrv words)
{
  g_autofree char *bytes = g_strdup_printf ("%s %s %s %u", process->name, process->command,
                                            get_runtime_title (process->runtime), process->pid);
  g_autofree char *valid = g_utf8_make_valid (bytes, -1);
  g_autofree char *text = g_utf8_casefold (valid, -1);

  while (*words != NULL && strstr (text, *words) != NULL)
    words++;
  return *words == NULL;
}

static void
hw_process_row_class_init (HwProcessRowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/org/hotwick/Hotwick/pages/hw-process-row.ui");
  gtk_widget_class_bind_template_child (widget_class, HwProcessRow, name);
  gtk_widget_class_bind_template_child (widget_class, HwProcessRow, command);
  gtk_widget_class_bind_template_child (widget_class, HwProcessRow, runtime);
  gtk_widget_class_bind_template_child (widget_class, HwProcessRow, id);
  gtk_widget_class_bind_template_child (widget_class, HwProcessRow, cpu);
}

static void
hw_process_row_init (HwProcessRow *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
