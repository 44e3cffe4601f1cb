#include "config.h"

#include "ui/pages/hw-launch-form.h"

#include "engine/base/hw-error.h"
#include "engine/base/hw-host.h"
#include "ui/compat/hw-file-dialog.h"
#include "ui/pages/hw-application-button.h"
#include "ui/pages/hw-choice-rows.h"
#include "ui/pages/hw-option-rows.h"
#include "ui/pages/hw-preset-button.h"
#include "ui/pages/hw-process-picker.h"
#include "ui/pages/hw-program-row.h"
#include "ui/state/hw-settings.h"
#include "ui/state/hw-user-path.h"

#include <glib/gi18n.h>

#define PROBLEM_MARGIN 12

struct _HwLaunchForm {
  AdwBin parent_instance;
  HwSetup *setup;
  HwTargetKind target; /* the one on show */
  GtkWidget *faulty;   /* the row that is marked, or NULL */
  GtkWidget *button;
  GHashTable *option_fields; /* by name */

  GtkOverlay *overlay;
  AdwPreferencesGroup *group;
  GtkWidget *program_group;
  HwApplicationButton *application_button;
  HwProcessPicker *process;
  GtkWidget *system_group;
  AdwExpanderRow *more;
  GtkWidget *problem;
  GtkLabel *problem_label;
};

G_DEFINE_FINAL_TYPE (HwLaunchForm, hw_launch_form, ADW_TYPE_BIN)

/* Returns the table's entry for a property that has a row under Options, or NULL. */
static const HwOption *
find_option (const char *name)
{
  const HwOption *option = hw_option_table_find (name);

  return option != NULL && option->row.place != 0 ? option : NULL;
}

/* Every other property of the set-up is edited by the template's child of the same name. */
static GtkWidget *
get_field (HwLaunchForm *self, const char *name)
{
  if (find_option (name) != NULL)
    return g_hash_table_lookup (self->option_fields, name);
  return GTK_WIDGET (gtk_widget_get_template_child (GTK_WIDGET (self), HW_TYPE_LAUNCH_FORM, name));
}

static GParamSpec **
list_fields (void)
{
  g_autoptr (GTypeClass) setup_class = g_type_class_ref (HW_TYPE_SETUP);

  return g_object_class_list_properties (G_OBJECT_CLASS (setup_class), NULL);
}

static void
clear_problem (HwLaunchForm *self)
{
  if (self->faulty != NULL)
    gtk_widget_remove_css_class (g_steal_pointer (&self->faulty), "error");
  gtk_widget_set_visible (self->problem, FALSE);
}

/* The button does not scroll with the form, so the message and its field may be out of sight. The
 * message has no place yet, but will take that of the group after it. */
static void
scroll_to_problem (HwLaunchForm *self)
{
  GtkWidget *viewport = gtk_widget_get_ancestor (self->problem, GTK_TYPE_VIEWPORT);
  GtkWidget *page = gtk_viewport_get_child (GTK_VIEWPORT (viewport));
  GtkAdjustment *scroll = gtk_scrollable_get_vadjustment (GTK_SCROLLABLE (viewport));
  GtkWidget *next = gtk_widget_get_next_sibling (self->problem);
  graphene_rect_t place, field;
  int height;

  if (gtk_widget_get_width (next) == 0 || !gtk_widget_compute_bounds (next, page, &place) ||
      !gtk_widget_compute_bounds (self->faulty != NULL ? self->faulty : next, page, &field))
    return;
  gtk_widget_measure (self->problem, GTK_ORIENTATION_VERTICAL, (int) place.size.width, NULL,
                      &height, NULL, NULL);
  gtk_adjustment_clamp_page (scroll, MIN (field.origin.y, place.origin.y - height) - PROBLEM_MARGIN,
                             place.origin.y + height + PROBLEM_MARGIN);
}

static void
show_problem (HwLaunchForm *self, const char *field, const char *message)
{
  g_autofree char *text = g_utf8_make_valid (message, -1);

  clear_problem (self);
  gtk_label_set_text (self->problem_label, text);
  gtk_widget_set_visible (self->problem, TRUE);
  if (field != NULL) {
    self->faulty = get_field (self, field);
    gtk_widget_add_css_class (self->faulty, "error");
    gtk_widget_grab_focus (self->faulty);
  }
  scroll_to_problem (self);
}

static void
set_path (HwLaunchForm *self, const char *field, const char *path)
{
  g_autofree char *text = path != NULL ? hw_user_path_shorten (path) : NULL;

  if (text != NULL)
    g_object_set (self->setup, field, text, NULL);
}

static void
set_program (gpointer self, const char *path)
{
  set_path (self, "program", path);
}

static void
set_folder (gpointer self, const char *path)
{
  set_path (self, "folder", path);
}

static void
set_input (gpointer self, const char *path)
{
  set_path (self, "input", path);
}

static char *
dup_path (HwLaunchForm *self, const char *field)
{
  return hw_user_path_expand (gtk_editable_get_text (GTK_EDITABLE (get_field (self, field))));
}

static void
choose_program (HwLaunchForm *self)
{
  g_autofree char *program = dup_path (self, "program");
  g_autofree char *folder = *program == '/' ? g_path_get_dirname (program) : NULL;
  HwFileDialog dialog = { HW_FILE_OPEN, _ ("Choose a Program"), _ ("_Select"), folder };

  hw_file_dialog_present (&dialog, self, set_program);
}

static void
choose_folder (HwLaunchForm *self)
{
  g_autofree char *folder = dup_path (self, "folder");
  HwFileDialog dialog = { HW_FILE_FOLDER, _ ("Choose a Working Folder"), _ ("_Select"), folder };

  hw_file_dialog_present (&dialog, self, set_folder);
}

static void
choose_input (HwLaunchForm *self)
{
  g_autofree char *folder = dup_path (self, "folder");
  HwFileDialog dialog = { HW_FILE_OPEN, _ ("Choose an Input File"), _ ("_Select"), folder };

  hw_file_dialog_present (&dialog, self, set_input);
}

static void
on_pasted (HwLaunchForm *self)
{
  hw_setup_split_program (self->setup, TRUE);
}

static void
record (GtkWidget *self)
{
  gtk_widget_activate_action (self, "win.record", NULL);
}

static void
bind_field (HwLaunchForm *self, GParamSpec *spec)
{
  GtkWidget *field = get_field (self, spec->name);
  const char *property = "text";

  if (GTK_IS_BOX (field)) {
    g_autoptr (GSimpleActionGroup) actions = g_simple_action_group_new ();
    g_autoptr (GPropertyAction) action =
        g_property_action_new (spec->name, self->setup, spec->name);

    g_action_map_add_action (G_ACTION_MAP (actions), G_ACTION (action));
    gtk_widget_insert_action_group (field, "form", G_ACTION_GROUP (actions));
    return;
  }
  if (ADW_IS_COMBO_ROW (field)) {
    hw_choice_rows_bind_mode (ADW_COMBO_ROW (field), self->setup);
    return;
  }
  if (ADW_IS_EXPANDER_ROW (field)) {
    hw_choice_rows_bind_events (ADW_EXPANDER_ROW (field), self->setup);
    return;
  }

  if (G_IS_PARAM_SPEC_UINT (spec)) {
    gtk_spin_button_set_range (GTK_SPIN_BUTTON (field), G_PARAM_SPEC_UINT (spec)->minimum,
                               G_PARAM_SPEC_UINT (spec)->maximum);
    property = "value";
  } else if (G_IS_PARAM_SPEC_BOOLEAN (spec)) {
    property = "active";
  } else {
    g_signal_connect_swapped (field, "entry-activated", G_CALLBACK (record), self);
  }
  g_object_bind_property (self->setup, spec->name, field, property,
                          G_BINDING_BIDIRECTIONAL | G_BINDING_SYNC_CREATE);
}

/* An option that differs from the usual must not hide: it would change a recording unseen. */
static void
reveal_options (HwLaunchForm *self, GParamSpec *spec)
{
  g_auto (GValue) value = G_VALUE_INIT;

  g_object_get_property (G_OBJECT (self->setup), spec->name, &value);
  if (gtk_widget_is_ancestor (get_field (self, spec->name), GTK_WIDGET (self->more)) &&
      hw_setup_uses (self->setup, spec->name) && !g_param_value_defaults (spec, &value))
    adw_expander_row_set_expanded (self->more, TRUE);
}

static gpointer
get_row (HwLaunchForm *self, const char *name)
{
  return gtk_widget_get_ancestor (get_field (self, name), ADW_TYPE_PREFERENCES_ROW);
}

/* Shows only what has an effect on this target, in this mode. */
static void
arrange (HwLaunchForm *self)
{
  g_autofree GParamSpec **fields = list_fields ();
  HwTargetKind target = hw_setup_get_target (self->setup);

  gtk_widget_set_visible (self->program_group, target == HW_TARGET_PROGRAM);
  gtk_widget_set_visible (GTK_WIDGET (self->process), target == HW_TARGET_PROCESS);
  gtk_widget_set_visible (self->system_group, target == HW_TARGET_SYSTEM);
  for (gsize i = 0; fields[i] != NULL; i++) {
    GtkWidget *row = get_row (self, fields[i]->name);
    const HwOption *option = find_option (fields[i]->name);

    if (option != NULL)
      hw_option_rows_describe (row, option, hw_setup_get_target_set (self->setup));
    if (row != NULL)
      gtk_widget_set_visible (row, hw_setup_uses (self->setup, fields[i]->name));
    reveal_options (self, fields[i]);
  }
}

static void
on_process_changed (HwLaunchForm *self)
{
  if (self->setup != NULL)
    hw_setup_set_process (self->setup, hw_process_picker_get_chosen (self->process));
}

static gboolean
grab_focus (GtkWidget *widget)
{
  HwLaunchForm *self = HW_LAUNCH_FORM (widget);
  HwTargetKind target = hw_setup_get_target (self->setup);

  if (target == HW_TARGET_SYSTEM)
    return gtk_widget_grab_focus (self->button);
  return gtk_widget_grab_focus (
      get_field (self, target == HW_TARGET_PROGRAM ? "program" : "process"));
}

static void
on_target_changed (HwLaunchForm *self)
{
  HwTargetKind target = hw_setup_get_target (self->setup);

  arrange (self);
  if (target != self->target && gtk_widget_get_mapped (GTK_WIDGET (self)))
    gtk_widget_grab_focus (GTK_WIDGET (self));
  self->target = target;
}

static void
dispose (GObject *object)
{
  g_clear_object (&HW_LAUNCH_FORM (object)->setup);
  g_clear_pointer (&HW_LAUNCH_FORM (object)->option_fields, g_hash_table_unref);
  G_OBJECT_CLASS (hw_launch_form_parent_class)->dispose (object);
}

static void
hw_launch_form_class_init (HwLaunchFormClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  g_autofree GParamSpec **fields = list_fields ();

  G_OBJECT_CLASS (klass)->dispose = dispose;
  widget_class->grab_focus = grab_focus;

  g_type_ensure (HW_TYPE_APPLICATION_BUTTON);
  g_type_ensure (HW_TYPE_PROCESS_PICKER);
  g_type_ensure (HW_TYPE_PROGRAM_ROW);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/org/hotwick/Hotwick/pages/hw-launch-form.ui");
  for (gsize i = 0; fields[i] != NULL; i++) {
    if (find_option (fields[i]->name) == NULL)
      gtk_widget_class_bind_template_child_full (widget_class, fields[i]->name, FALSE, 0);
  }
  gtk_widget_class_bind_template_child (widget_class, HwLaunchForm, overlay);
  gtk_widget_class_bind_template_child (widget_class, HwLaunchForm, group);
  gtk_widget_class_bind_template_child (widget_class, HwLaunchForm, program_group);
  gtk_widget_class_bind_template_child (widget_class, HwLaunchForm, application_button);
  gtk_widget_class_bind_template_child (widget_class, HwLaunchForm, process);
  gtk_widget_class_bind_template_child (widget_class, HwLaunchForm, system_group);
  gtk_widget_class_bind_template_child (widget_class, HwLaunchForm, more);
  gtk_widget_class_bind_template_child (widget_class, HwLaunchForm, problem);
  gtk_widget_class_bind_template_child (widget_class, HwLaunchForm, problem_label);
  gtk_widget_class_bind_template_callback (widget_class, choose_program);
  gtk_widget_class_bind_template_callback (widget_class, choose_folder);
  gtk_widget_class_bind_template_callback (widget_class, choose_input);
  gtk_widget_class_bind_template_callback (widget_class, on_pasted);
  gtk_widget_class_bind_template_callback (widget_class, on_process_changed);
}

static void
hw_launch_form_init (HwLaunchForm *self)
{
  g_autofree char *last = g_settings_get_string (hw_settings_get (), "last-setup");
  g_autofree GParamSpec **fields = list_fields ();

  gtk_widget_init_template (GTK_WIDGET (self));
  self->option_fields = g_hash_table_new (g_str_hash, g_str_equal);
  hw_option_rows_add (self->more, self->option_fields);
  gtk_widget_set_visible (get_field (self, "target"), !hw_host_is_outside ());
  self->setup = hw_setup_new ();
  hw_application_button_set_setup (self->application_button, self->setup);
  for (gsize i = 0; fields[i] != NULL; i++)
    bind_field (self, fields[i]);
  g_signal_connect_object (self->setup, "notify", G_CALLBACK (clear_problem), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (self->setup, "notify", G_CALLBACK (reveal_options), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (self->setup, "notify::mode", G_CALLBACK (arrange), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (self->setup, "notify::target", G_CALLBACK (on_target_changed), self,
                           G_CONNECT_SWAPPED);
  arrange (self);
  hw_setup_load_json (self->setup, last, NULL);
  gtk_overlay_add_overlay (
      self->overlay, hw_program_row_get_suggestions (HW_PROGRAM_ROW (get_field (self, "program"))));
  adw_preferences_group_set_header_suffix (self->group, hw_preset_button_new (self->setup));
}

void
hw_launch_form_set_button (HwLaunchForm *self, GtkWidget *button)
{
  self->button = button;
}

HwSetup *
hw_launch_form_get_setup (HwLaunchForm *self)
{
  return self->setup;
}

HwOptions *
hw_launch_form_read (HwLaunchForm *self)
{
  g_autofree GParamSpec **fields = list_fields ();
  g_autoptr (GError) error = NULL;
  const char *field = NULL;
  HwOptions *options;

  /* A number that is still being typed has not reached the set-up. */
  for (gsize i = 0; fields[i] != NULL; i++) {
    if (G_IS_PARAM_SPEC_UINT (fields[i]))
      gtk_spin_button_update (GTK_SPIN_BUTTON (get_field (self, fields[i]->name)));
  }

  if (hw_setup_uses (self->setup, "program"))
    hw_setup_split_program (self->setup, FALSE);
  clear_problem (self);
  options = hw_setup_to_options (self->setup, &field, &error);
  if (options == NULL)
    show_problem (self, field, error->message);
  return options;
}

void
hw_launch_form_show_error (HwLaunchForm *self, const GError *error)
{
  gboolean about_program = g_error_matches (error, HW_ERROR, HW_ERROR_NOT_FOUND) ||
                           g_error_matches (error, HW_ERROR, HW_ERROR_NOT_RUNNABLE) ||
                           g_error_matches (error, HW_ERROR, HW_ERROR_UNSUPPORTED);

  show_problem (self, about_program && hw_setup_uses (self->setup, "program") ? "program" : NULL,
                error->message);
}

void
hw_launch_form_remember (HwLaunchForm *self)
{
  g_autofree char *json = hw_setup_to_json (self->setup);

  hw_settings_set_last_setup (json);
}
