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

/* The model holds the modes' translated titles. */
static const HwChoice *
get_mode (GtkStringObject *item)
{
  const HwChoice *mode = hw_modes_list ();

  while (!g_str_equal (_ (mode->title), gtk_string_object_get_string (item)))
    mode++;
  return mode;
}

static void
bind_mode_item (GtkSignalListItemFactory *factory, GtkListItem *item)
{
  const HwChoice *mode = get_mode (gtk_list_item_get_item (item));
  GtkWidget *box = gtk_list_item_get_child (item);

  gtk_label_set_text (GTK_LABEL (gtk_widget_get_first_child (box)), _ (mode->title));
  gtk_label_set_text (GTK_LABEL (gtk_widget_get_last_child (box)), _ (mode->description));
}

static void
on_mode_chosen (AdwComboRow *row, GParamSpec *spec, HwSetup *setup)
{
  GtkStringObject *item = adw_combo_row_get_selected_item (row);

  if (item != NULL)
    g_object_set (setup, "mode", get_mode (item)->name, NULL);
}

static void
show_modes (HwSetup *setup, GParamSpec *spec, AdwComboRow *row)
{
  g_autoptr (GtkStringList) titles = gtk_string_list_new (NULL);
  const HwChoice *current = hw_setup_get_mode (setup);
  g_autofree char *subtitle = g_markup_escape_text (_ (current->description), -1);
  guint position = 0;

  for (const HwChoice *mode = hw_modes_list (); mode->name != NULL; mode++) {
    if (mode == current)
      position = g_list_model_get_n_items (G_LIST_MODEL (titles));
    if (hw_setup_offers_mode (setup, mode->flags))
      gtk_string_list_append (titles, _ (mode->title));
  }

  /* A mode that this target cannot have stays in the set-up, for when the user comes back. */
  g_signal_handlers_block_by_func (row, on_mode_chosen, setup);
  if (spec == NULL || g_str_equal (spec->name, "target"))
    adw_combo_row_set_model (row, G_LIST_MODEL (titles));
  adw_combo_row_set_selected (row, position);
  g_signal_handlers_unblock_by_func (row, on_mode_chosen, setup);
  adw_action_row_set_subtitle (ADW_ACTION_ROW (row), subtitle);
}

void
hw_choice_rows_bind_mode (AdwComboRow *row, HwSetup *setup)
{
  g_autoptr (GtkListItemFactory) factory = gtk_signal_list_item_factory_new ();

  g_signal_connect (factory, "setup", G_CALLBACK (set_up_mode_item), NULL);
  g_signal_connect (factory, "bind", G_CALLBACK (bind_mode_item), NULL);
  adw_combo_row_set_list_factory (row, factory);

  g_signal_connect_object (row, "notify::selected", G_CALLBACK (on_mode_chosen), setup, 0);
  g_signal_connect_object (setup, "notify::target", G_CALLBACK (show_modes), row, 0);
  g_signal_connect_object (setup, "notify::mode", G_CALLBACK (show_modes), row, 0);
  show_modes (setup, NULL, row);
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
