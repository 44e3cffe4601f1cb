#include "ui/pages/hw-plain-text.h"

#include "ui/views/common/hw-style.h"

#define MAX_LABEL_CHARS 56

AdwActionRow *
hw_plain_row_new (const char *title, const char *subtitle)
{
  AdwActionRow *row = g_object_new (ADW_TYPE_ACTION_ROW, "use-markup", FALSE, NULL);

  /* Not at construction: the labels would get the text before they heard that it is no markup. */
  adw_preferences_row_set_title (ADW_PREFERENCES_ROW (row), title);
  adw_action_row_set_subtitle (row, subtitle != NULL ? subtitle : "");
  hw_forbid_hyphens (row);
  return row;
}

void
hw_plain_menu_append (GMenu *menu, const char *label, const char *action, GVariant *target)
{
  g_autoptr (GString) text = g_string_new (label);
  g_autoptr (GMenuItem) item = NULL;

  if (g_utf8_strlen (label, -1) > MAX_LABEL_CHARS) {
    g_string_truncate (text, g_utf8_offset_to_pointer (label, MAX_LABEL_CHARS) - label);
    g_string_append (text, "…");
  }
  g_string_replace (text, "_", "__", 0);
  item = g_menu_item_new (text->str, NULL);
  g_menu_item_set_action_and_target_value (item, action, target);
  g_menu_append_item (menu, item);
}
