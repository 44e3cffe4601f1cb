#include "config.h"

#include "ui/pages/hw-option-rows.h"

#include <glib/gi18n.h>

#define NUMBER_CHARACTERS 7

static GtkWidget *
new_field (const HwOption *option)
{
  switch (option->type) {
  case HW_OPTION_SWITCH:
  case HW_OPTION_SAMPLER:
    return gtk_switch_new ();
  case HW_OPTION_COUNT:
  case HW_OPTION_SECONDS:
    return g_object_new (GTK_TYPE_SPIN_BUTTON, "numeric", TRUE, "width-chars", NUMBER_CHARACTERS,
                         "adjustment",
                         gtk_adjustment_new (0, 0, 0, MAX (option->row.step, 1), 0, 0), NULL);
  case HW_OPTION_TEXT:
    return g_object_new (ADW_TYPE_ENTRY_ROW, "input-hints",
                         GTK_INPUT_HINT_NO_SPELLCHECK | GTK_INPUT_HINT_NO_EMOJI, NULL);
  case HW_OPTION_EVENTS:
    return adw_expander_row_new ();
  default:
    g_assert_not_reached ();
  }
}

static void
add_row (AdwExpanderRow *parent, const HwOption *option, GHashTable *fields)
{
  g_autofree char *title = g_markup_escape_text (_ (option->row.title), -1);
  GtkWidget *field = new_field (option);
  GtkWidget *row = field;

  if (!ADW_IS_PREFERENCES_ROW (field)) {
    row = adw_action_row_new ();
    gtk_widget_set_valign (field, GTK_ALIGN_CENTER);
    adw_action_row_add_suffix (ADW_ACTION_ROW (row), field);
    adw_action_row_set_activatable_widget (ADW_ACTION_ROW (row), field);
  }
  adw_preferences_row_set_title (ADW_PREFERENCES_ROW (row), title);
  adw_expander_row_add_row (parent, row);
  gtk_widget_set_name (field, option->name);
  g_hash_table_insert (fields, (char *) option->name, field);
}

static int
compare_places (gconstpointer first, gconstpointer second)
{
  return (int) ((const HwOption *) first)->row.place - (int) ((const HwOption *) second)->row.place;
}

void
hw_option_rows_add (AdwExpanderRow *parent, GHashTable *fields)
{
  g_autoptr (GSList) shown = NULL;

  for (const HwOption *option = hw_option_table_list (); option->name != NULL; option++) {
    if (option->row.place != 0)
      shown = g_slist_insert_sorted (shown, (gpointer) option, compare_places);
  }
  for (const GSList *link = shown; link != NULL; link = link->next)
    add_row (parent, link->data, fields);
}

void
hw_option_rows_describe (GtkWidget *row, const HwOption *option, HwTargetSet target)
{
  const char *text = (option->row.special_for & target) != 0 ? option->row.special_description
                                                             : option->row.description;

  if (text != NULL && ADW_IS_ACTION_ROW (row)) {
    g_autofree char *subtitle = g_markup_escape_text (_ (text), -1);

    adw_action_row_set_subtitle (ADW_ACTION_ROW (row), subtitle);
  } else if (text != NULL) {
    gtk_widget_set_tooltip_text (row, _ (text));
  }
}
