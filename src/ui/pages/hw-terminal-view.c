#include "config.h"

#include "ui/pages/hw-terminal-view.h"

#include "ui/state/hw-settings.h"
#include "ui/views/common/hw-menu.h"

#include <adwaita.h>
#include <glib/gi18n.h>
#include <vte/vte.h>

/* VTE queues whatever it is fed. At this pace it keeps up and leaves the processor to the program,
 * and of a flood the console keeps the newest. */
#define BYTES_AT_ONCE 32768
#define PAUSE_MS 25
#define N_COLOURS 16

typedef struct {
  VteTerminal parent_instance;
  HwStartedProgram *program;
  guint pause;
  GtkEventController *keys; /* the window's, while we are in one */
} HwTerminalWidget;

typedef struct {
  VteTerminalClass parent_class;
} HwTerminalWidgetClass;

GType hw_terminal_widget_get_type (void);
G_DEFINE_FINAL_TYPE (HwTerminalWidget, hw_terminal_widget, VTE_TYPE_TERMINAL)

/* The text, the background, and then the palette: for a light window, and for a dark one. */
static const char *const colours[2][2 + N_COLOURS] = {
  { "#2e2e32", "#ffffff", "#241f31", "#c01c28", "#1b7a4b", "#8a6400", "#1a5fb4", "#813d9c",
    "#0b7285", "#9a9996", "#5e5c64", "#e01b24", "#218757", "#a66f00", "#1c71d8", "#9141ac",
    "#0a8398", "#c0bfbc" },
  { "#f6f5f4", "#1e1e1e", "#241f31", "#f66151", "#33d17a", "#e5a50a", "#62a0ea", "#c061cb",
    "#33c7de", "#deddda", "#9a9996", "#ff7b63", "#8ff0a4", "#f9f06b", "#99c1f1", "#dc8add",
    "#93ddea", "#ffffff" },
};

static void
apply_colours (VteTerminal *self)
{
  gboolean dark = adw_style_manager_get_dark (adw_style_manager_get_default ());
  GdkRGBA parsed[2 + N_COLOURS];

  for (gsize i = 0; i < G_N_ELEMENTS (parsed); i++)
    gdk_rgba_parse (&parsed[i], colours[dark][i]);
  vte_terminal_set_colors (self, &parsed[0], &parsed[1], parsed + 2, N_COLOURS);
}

static gboolean
feed (gpointer data)
{
  HwTerminalWidget *self = data;
  g_autoptr (GBytes) bytes =
      hw_console_take_bytes (hw_started_program_get_console (self->program), BYTES_AT_ONCE);
  gsize size;
  const char *text = g_bytes_get_data (bytes, &size);

  if (size > 0)
    vte_terminal_feed (VTE_TERMINAL (self), text, (gssize) size);
  self->pause = size > 0 ? g_timeout_add (PAUSE_MS, feed, self) : 0;
  return G_SOURCE_REMOVE;
}

static void
on_output (HwTerminalWidget *self)
{
  if (self->pause == 0)
    feed (self);
}

/* Keys, pasted text, and the answers to what the program asks of its terminal. */
static void
on_commit (HwTerminalWidget *self, const char *bytes, guint length)
{
  hw_started_program_write (self->program, bytes, length);
}

/* On the window, and ahead of its shortcuts: Ctrl+D must end the input, not start a comparison. */
static gboolean
on_key_pressed (GtkEventControllerKey *keys, guint key, guint code, GdkModifierType state,
                HwTerminalWidget *self)
{
  GtkWidget *widget = GTK_WIDGET (self);
  GdkModifierType held = state & gtk_accelerator_get_default_mod_mask ();

  if (!gtk_widget_is_focus (widget))
    return FALSE;
  if ((key == GDK_KEY_Tab || key == GDK_KEY_ISO_Left_Tab) &&
      ((held & GDK_CONTROL_MASK) != 0 || !hw_started_program_takes_input (self->program))) {
    g_signal_emit_by_name (gtk_widget_get_root (widget), "move-focus",
                           (held & GDK_SHIFT_MASK) != 0 ? GTK_DIR_TAB_BACKWARD
                                                        : GTK_DIR_TAB_FORWARD);
    return TRUE;
  }
  return held == GDK_CONTROL_MASK && g_unichar_isalpha (gdk_keyval_to_unicode (key)) &&
         hw_started_program_takes_input (self->program) &&
         gtk_event_controller_key_forward (keys, widget);
}

static void
on_pressed (GtkGesture *gesture, int count, double x, double y, GtkWidget *self)
{
  gtk_gesture_set_state (gesture, GTK_EVENT_SEQUENCE_CLAIMED);
  hw_menu_popup (self, "terminal_menu", x, y);
}

static void
edit (GSimpleAction *action, GVariant *unused, gpointer self)
{
  const char *name = g_action_get_name (G_ACTION (action));

  if (g_str_equal (name, "copy"))
    vte_terminal_copy_clipboard_format (self, VTE_FORMAT_TEXT);
  else if (g_str_equal (name, "paste"))
    vte_terminal_paste_clipboard (self);
  else
    vte_terminal_select_all (self);
}

static void
root (GtkWidget *widget)
{
  HwTerminalWidget *self = (HwTerminalWidget *) widget;

  GTK_WIDGET_CLASS (hw_terminal_widget_parent_class)->root (widget);
  self->keys = gtk_event_controller_key_new ();
  gtk_event_controller_set_propagation_phase (self->keys, GTK_PHASE_CAPTURE);
  g_signal_connect (self->keys, "key-pressed", G_CALLBACK (on_key_pressed), self);
  gtk_widget_add_controller (GTK_WIDGET (gtk_widget_get_root (widget)), self->keys);
}

static void
unroot (GtkWidget *widget)
{
  gtk_widget_remove_controller (GTK_WIDGET (gtk_widget_get_root (widget)),
                                g_steal_pointer (&((HwTerminalWidget *) widget)->keys));
  GTK_WIDGET_CLASS (hw_terminal_widget_parent_class)->unroot (widget);
}

static void
size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  GTK_WIDGET_CLASS (hw_terminal_widget_parent_class)
      ->size_allocate (widget, width, height, baseline);
  hw_started_program_resize (((HwTerminalWidget *) widget)->program,
                             vte_terminal_get_row_count (VTE_TERMINAL (widget)),
                             vte_terminal_get_column_count (VTE_TERMINAL (widget)));
}

static void
dispose (GObject *object)
{
  HwTerminalWidget *self = (HwTerminalWidget *) object;

  g_clear_handle_id (&self->pause, g_source_remove);
  if (self->program != NULL) {
    g_signal_handlers_disconnect_by_data (self->program, self);
    g_signal_handlers_disconnect_by_func (self, on_commit, NULL);
  }
  g_clear_object (&self->program);
  G_OBJECT_CLASS (hw_terminal_widget_parent_class)->dispose (object);
}

static void
hw_terminal_widget_class_init (HwTerminalWidgetClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = dispose;
  widget_class->root = root;
  widget_class->unroot = unroot;
  widget_class->size_allocate = size_allocate;
}

static void
hw_terminal_widget_init (HwTerminalWidget *self)
{
  static const char *const shortcuts[][2] = {
    { "<Control><Shift>c", "terminal.copy" },
    { "<Control><Shift>v", "terminal.paste" },
    { "<Control><Shift>a", "terminal.select-all" },
  };
  GtkEventController *controller = gtk_shortcut_controller_new ();
  GtkGesture *click = gtk_gesture_click_new ();

  gtk_event_controller_set_propagation_phase (controller, GTK_PHASE_CAPTURE);
  for (gsize i = 0; i < G_N_ELEMENTS (shortcuts); i++)
    gtk_shortcut_controller_add_shortcut (
        GTK_SHORTCUT_CONTROLLER (controller),
        gtk_shortcut_new (gtk_shortcut_trigger_parse_string (shortcuts[i][0]),
                          gtk_named_action_new (shortcuts[i][1])));
  gtk_widget_add_controller (GTK_WIDGET (self), controller);

  gtk_gesture_single_set_button (GTK_GESTURE_SINGLE (click), GDK_BUTTON_SECONDARY);
  g_signal_connect (click, "pressed", G_CALLBACK (on_pressed), self);
  gtk_widget_add_controller (GTK_WIDGET (self), GTK_EVENT_CONTROLLER (click));

  vte_terminal_set_audible_bell (VTE_TERMINAL (self), FALSE);
  vte_terminal_set_scroll_on_output (VTE_TERMINAL (self), FALSE);
  g_settings_bind (hw_settings_get (), "output-lines", self, "scrollback-lines",
                   G_SETTINGS_BIND_GET);
  g_signal_connect_object (adw_style_manager_get_default (), "notify::dark",
                           G_CALLBACK (apply_colours), self, G_CONNECT_SWAPPED);
  apply_colours (VTE_TERMINAL (self));
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Terminal"), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                  _ ("Press Ctrl+Tab to leave it"), -1);
}

GtkWidget *
hw_terminal_view_new (HwStartedProgram *program)
{
  static const GActionEntry entries[] = { { "copy", edit },
                                          { "paste", edit },
                                          { "select-all", edit } };
  g_autoptr (GSimpleActionGroup) actions = g_simple_action_group_new ();
  HwTerminalWidget *self = g_object_new (hw_terminal_widget_get_type (), NULL);
  GtkWidget *bin = adw_bin_new ();

  adw_bin_set_child (ADW_BIN (bin), g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", self,
                                                  "hscrollbar-policy", GTK_POLICY_NEVER, NULL));
  gtk_widget_add_css_class (bin, "terminal");
  g_action_map_add_action_entries (G_ACTION_MAP (actions), entries, G_N_ELEMENTS (entries), self);
  gtk_widget_insert_action_group (bin, "terminal", G_ACTION_GROUP (actions));

  self->program = g_object_ref (program);
  g_signal_connect (self, "commit", G_CALLBACK (on_commit), NULL);
  g_signal_connect_swapped (program, "output-updated", G_CALLBACK (on_output), self);
  return bin;
}

static GtkWidget *
get_terminal (GtkWidget *view)
{
  return gtk_scrolled_window_get_child (GTK_SCROLLED_WINDOW (adw_bin_get_child (ADW_BIN (view))));
}

void
hw_terminal_view_focus (GtkWidget *view)
{
  gtk_widget_grab_focus (get_terminal (view));
}

void
hw_terminal_view_append (GtkWidget *view, const char *text)
{
  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);
  g_autofree char *joined = g_strjoinv ("\r\n", lines);

  vte_terminal_feed (VTE_TERMINAL (get_terminal (view)), joined, -1);
}
