#include "config.h"

#include "ui/pages/hw-own-code-page.h"

#include "engine/model/hw-own-code.h"
#include "engine/query/hw-text.h"
#include "ui/state/hw-settings.h"
#include "ui/state/hw-user-path.h"

#include <glib/gi18n.h>

#define MAX_DEPTH 3
#define MAX_MODULES 100

/* In the order of a row's list. */
static const char signs[] = { '\0', HW_CORRECTION_OWN, HW_CORRECTION_NOT_OWN };

typedef struct {
  AdwPreferencesPage *page;
  AdwPreferencesGroup *group; /* the one being filled */
  GStrv corrections;
  GHashTable *listed; /* places */
} Filler;

static void
store_choice (AdwComboRow *row)
{
  const char *place = g_object_get_data (G_OBJECT (row), "place");
  char sign = signs[adw_combo_row_get_selected (row) % G_N_ELEMENTS (signs)];
  g_auto (GStrv) old = g_settings_get_strv (hw_settings_get (), HW_SETTING_CORRECTIONS);
  g_autoptr (GPtrArray) kept = g_ptr_array_new ();
  g_autofree char *chosen = g_strdup_printf ("%c%s", sign, place);

  for (gsize i = 0; old[i] != NULL; i++) {
    if (*old[i] != '\0' && !g_str_equal (old[i] + 1, place))
      g_ptr_array_add (kept, old[i]);
  }
  if (sign != '\0')
    g_ptr_array_add (kept, chosen);
  g_ptr_array_add (kept, NULL);
  g_settings_set_strv (hw_settings_get (), HW_SETTING_CORRECTIONS,
                       (const char *const *) kept->pdata);
}

static void
start_group (Filler *self, const char *title, const char *description)
{
  self->group = g_object_new (ADW_TYPE_PREFERENCES_GROUP, "title", title, "description",
                              description, "visible", FALSE, NULL);
  adw_preferences_page_add (self->page, self->group);
}

/* @sort is "Module" or the like, or NULL. */
static void
add_row (Filler *self, const char *place, const char *sort)
{
  const char *const choices[] = { _ ("Automatic"), _ ("Own Code"), _ ("Library"), NULL };
  g_autoptr (GtkStringList) model = gtk_string_list_new (choices);
  g_autofree char *shortened = *place == '/' ? hw_user_path_shorten (place) : g_strdup (place);
  g_autofree char *title = hw_text_printable (shortened);
  AdwComboRow *row;

  if (*place == '\0' || !g_hash_table_add (self->listed, g_strdup (place)))
    return;
  row = g_object_new (ADW_TYPE_COMBO_ROW, "use-markup", FALSE, "model", model, NULL);
  g_object_set (row, "title", title, "title-lines", 2, "subtitle", sort != NULL ? sort : "", NULL);
  for (char **at = self->corrections; *at != NULL; at++) {
    if (**at != '\0' && g_str_equal (*at + 1, place))
      adw_combo_row_set_selected (row, **at == HW_CORRECTION_OWN ? 1 : 2);
  }
  g_object_set_data_full (G_OBJECT (row), "place", g_strdup (place), g_free);
  g_signal_connect (row, "notify::selected", G_CALLBACK (store_choice), NULL);
  adw_preferences_group_add (self->group, GTK_WIDGET (row));
  gtk_widget_set_visible (GTK_WIDGET (self->group), TRUE);
}

static void
add_places (Filler *self, const HwProfile *profile, const HwFunction *function)
{
  g_autofree char *folder = g_strdup (
      function->file != HW_NONE ? profile->strings[profile->files[function->file].path] : "");
  char *slash = strrchr (folder, '/');

  if (function->module != HW_NONE)
    add_row (self, profile->strings[profile->modules[function->module].name], _ ("Module"));
  for (guint depth = 1; depth <= MAX_DEPTH; depth++) {
    g_autofree char *scope = hw_function_dup_namespace (profile->strings[function->name], depth);

    if (scope != NULL)
      add_row (self, scope, _ ("Namespace"));
  }
  for (guint depth = 0; depth < MAX_DEPTH && slash != NULL && slash > folder; depth++) {
    slash[1] = '\0';
    add_row (self, folder, _ ("Folder"));
    *slash = '\0';
    slash = strrchr (folder, '/');
  }
}

static void
add_modules (Filler *self, const HwProfile *profile)
{
  g_autofree guint8 *has_code = g_malloc0 ((gsize) profile->n_modules + 1);

  for (guint32 i = 0; i < profile->n_functions; i++) {
    if (profile->functions[i].module != HW_NONE && profile->functions[i].kind != HW_CODE_KERNEL)
      has_code[profile->functions[i].module] = TRUE;
  }
  for (guint32 i = 0; i < profile->n_modules && g_hash_table_size (self->listed) < MAX_MODULES;
       i++) {
    if (has_code[i])
      add_row (self, profile->strings[profile->modules[i].name], NULL);
  }
}

AdwPreferencesPage *
hw_own_code_page_new (const HwProfile *profile, guint32 function)
{
  g_auto (GStrv) corrections = g_settings_get_strv (hw_settings_get (), HW_SETTING_CORRECTIONS);
  g_autoptr (GHashTable) listed = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  Filler self = { g_object_new (ADW_TYPE_PREFERENCES_PAGE, "title", _ ("Own Code"), NULL), NULL,
                  corrections, listed };

  if (function != HW_NONE) {
    start_group (&self, _ ("Selected Function"),
                 _ ("Own Code Only and the colors follow these choices, in every session"));
    add_places (&self, profile, &profile->functions[function]);
  }
  if (g_hash_table_size (listed) == 0) {
    start_group (&self, _ ("Modules"), _ ("Select a function to choose by namespace or folder"));
    add_modules (&self, profile);
  }
  start_group (&self, _ ("Other Choices"), NULL);
  for (gsize i = 0; corrections[i] != NULL; i++) {
    if (*corrections[i] != '\0')
      add_row (&self, corrections[i] + 1, NULL);
  }
  return self.page;
}
