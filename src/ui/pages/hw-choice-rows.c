#include "config.h"

#include "ui/pages/hw-choice-rows.h"

#include <glib/gi18n.h>

#define DESCRIPTION_CHARACTERS 56

static void
set_up_mode_item (GtkSignalListItemFactory *factory, GtkListItem *item)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 2);
  GtkWidget *description =
      g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, "wrap", TRUE, "width-chars",
                    DESCRIPTION_CHARACTERS, "max-width-chars", DESCRIPTION_CHARACTERS, NULL);

  gtk_widget_add_css_class (description, "dim-label");
  gtk_widget_add_css_class (description, "caption");
  gtk_widget_set_margin_top (box, 4);
  gtk_widget_set_margin_bottom (box, 4);
  gtk_box_append (GTK_BOX (box), g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, NULL));
  gtk_box_append (GTK_BOX (box), description);
  gtk_list_item_set_child (item, box);
}

static void
bind_mode_item (GtkSignalListItemFactory *factory, GtkListItem *item)
{
  const HwChoice *mode = &hw_modes_list ()[gtk_list_item_get_position (item)];
  GtkWidget *box = gtk_list_item_get_child (item);

  gtk_label_set_text (GTK_LABEL (gtk_widget_get_first_child (box)), _ (mode->title));
  gtk_label_set_text (GTK_LABEL (gtk_widget_get_last_child (box)), _ (mode->description));
}

static gboolean
mode_to_position (GBinding *binding, const GValue *name, GValue *position, gpointer data)
{
  HwModes modes;

  if (!hw_modes_parse (g_value_get_string (name), &modes, NULL))
    return FALSE;
  g_value_set_uint (position, hw_choices_find (hw_modes_list (), modes) - hw_modes_list ());
  return TRUE;
}

/* @data is the offset of the member of the choice that is wanted. */
static gboolean
position_to_text (GBinding *binding, const GValue *position, GValue *text, gpointer data)
{
  glong member = GPOINTER_TO_INT (data);
  const char *value;

  if (g_value_get_uint (position) == GTK_INVALID_LIST_POSITION)
    return FALSE;
  value = G_STRUCT_MEMBER (const char *, &hw_modes_list ()[g_value_get_uint (position)], member);
  if (member == G_STRUCT_OFFSET (HwChoice, name))
    g_value_set_string (text, value);
  else
    g_value_take_string (text, g_markup_escape_text (_ (value), -1));
  return TRUE;
}

void
hw_choice_rows_bind_mode (AdwComboRow *row, HwSetup *setup)
{
  g_autoptr (GtkStringList) titles = gtk_string_list_new (NULL);
  g_autoptr (GtkListItemFactory) factory = gtk_signal_list_item_factory_new ();

  for (const HwChoice *mode = hw_modes_list (); mode->name != NULL; mode++)
    gtk_string_list_append (titles, _ (mode->title));
  g_signal_connect (factory, "setup", G_CALLBACK (set_up_mode_item), NULL);
  g_signal_connect (factory, "bind", G_CALLBACK (bind_mode_item), NULL);
  adw_combo_row_set_list_factory (row, factory);
  adw_combo_row_set_model (row, G_LIST_MODEL (titles));

  g_object_bind_property_full (
      setup, "mode", row, "selected", G_BINDING_BIDIRECTIONAL | G_BINDING_SYNC_CREATE,
      mode_to_position, position_to_text, GINT_TO_POINTER (G_STRUCT_OFFSET (HwChoice, name)), NULL);
  g_object_bind_property_full (row, "selected", row, "subtitle", G_BINDING_SYNC_CREATE,
                               position_to_text, NULL,
                               GINT_TO_POINTER (G_STRUCT_OFFSET (HwChoice, description)), NULL);
}

static HwEvents
parse_events (const char *text)
{
  HwEvents events = 0;

  hw_events_parse (text, &events, NULL);
  return events;
}

static gboolean
events_to_active (GBinding *binding, const GValue *names, GValue *active, gpointer flag)
{
  g_value_set_boolean (active,
                       (parse_events (g_value_get_string (names)) & GPOINTER_TO_UINT (flag)) != 0);
  return TRUE;
}

static gboolean
active_to_events (GBinding *binding, const GValue *active, GValue *names, gpointer flag)
{
  g_autoptr (GObject) setup = g_binding_dup_source (binding);
  g_autofree char *before = NULL;
  HwEvents events;

  g_object_get (setup, "events", &before, NULL);
  events = parse_events (before) & ~GPOINTER_TO_UINT (flag);
  if (g_value_get_boolean (active))
    events |= GPOINTER_TO_UINT (flag);
  g_value_take_string (names, hw_events_to_string (events));
  return TRUE;
}

/* The row may be folded, so it says what is chosen. */
static gboolean
events_to_summary (GBinding *binding, const GValue *names, GValue *summary, gpointer data)
{
  HwEvents events = parse_events (g_value_get_string (names));
  g_autoptr (GString) text = g_string_new (NULL);

  for (const HwChoice *kind = hw_events_list (); kind->name != NULL; kind++) {
    if ((events & kind->flags) != 0)
      g_string_append_printf (text, "%s%s", text->len > 0 ? ", " : "", _ (kind->title));
  }
  g_value_take_string (summary, g_markup_escape_text (events != 0 ? text->str : _ ("None"), -1));
  return TRUE;
}

void
hw_choice_rows_bind_events (AdwExpanderRow *row, HwSetup *setup)
{
  for (const HwChoice *kind = hw_events_list (); kind->name != NULL; kind++) {
    g_autofree char *name = g_strconcat ("events-", kind->name, NULL);
    g_autofree char *subtitle = g_markup_escape_text (_ (kind->description), -1);
    GtkWidget *toggle =
        g_object_new (GTK_TYPE_SWITCH, "name", name, "valign", GTK_ALIGN_CENTER, NULL);
    AdwActionRow *child = g_object_new (ADW_TYPE_ACTION_ROW, "title", _ (kind->title), "subtitle",
                                        subtitle, "activatable-widget", toggle, NULL);

    adw_action_row_add_suffix (child, toggle);
    adw_expander_row_add_row (row, GTK_WIDGET (child));
    g_object_bind_property_full (setup, "events", toggle, "active",
                                 G_BINDING_BIDIRECTIONAL | G_BINDING_SYNC_CREATE, events_to_active,
                                 active_to_events, GUINT_TO_POINTER (kind->flags), NULL);
  }
  g_object_bind_property_full (setup, "events", row, "subtitle", G_BINDING_SYNC_CREATE,
                               events_to_summary, NULL, NULL, NULL);
}
