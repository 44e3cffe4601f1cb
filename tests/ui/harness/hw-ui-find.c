/* Finds widgets on screen, and reads their text. */

#include "ui/harness/hw-ui-test.h"

typedef gboolean (*Match) (GtkWidget *widget, gconstpointer data);

static GtkWidget *
find_below (GtkWidget *root, Match match, gconstpointer data)
{
  GtkWidget *widget = root;

  for (;;) {
    gboolean mapped = gtk_widget_get_mapped (widget);

    if (mapped && match (widget, data))
      return widget;
    if (mapped && gtk_widget_get_first_child (widget) != NULL) {
      widget = gtk_widget_get_first_child (widget);
      continue;
    }
    while (widget != root && gtk_widget_get_next_sibling (widget) == NULL)
      widget = gtk_widget_get_parent (widget);
    if (widget == root)
      return NULL;
    widget = gtk_widget_get_next_sibling (widget);
  }
}

static GtkWidget *
find (GtkWidget *root, Match match, gconstpointer data)
{
  GListModel *windows = gtk_window_get_toplevels ();
  GtkWidget *found = NULL;

  if (root != NULL)
    return find_below (root, match, data);

  /* The newest window is the one on top. */
  for (guint i = g_list_model_get_n_items (windows); i > 0 && found == NULL; i--) {
    g_autoptr (GtkWidget) window = g_list_model_get_item (windows, i - 1);

    found = find_below (window, match, data);
  }
  return found;
}

static const char *
get_own_text (GtkWidget *widget)
{
  if (GTK_IS_LABEL (widget))
    return gtk_label_get_text (GTK_LABEL (widget));
  if (GTK_IS_INSCRIPTION (widget))
    return gtk_inscription_get_text (GTK_INSCRIPTION (widget));
  return NULL;
}

static gboolean
has_type (GtkWidget *widget, gconstpointer type)
{
  return g_type_is_a (G_OBJECT_TYPE (widget), *(const GType *) type);
}

static gboolean
has_id (GtkWidget *widget, gconstpointer id)
{
  return g_strcmp0 (gtk_buildable_get_buildable_id (GTK_BUILDABLE (widget)), id) == 0 ||
         g_strcmp0 (gtk_widget_get_name (widget), id) == 0;
}

static gboolean
has_text (GtkWidget *widget, gconstpointer text)
{
  return g_strcmp0 (get_own_text (widget), text) == 0;
}

static gboolean
gather_text (GtkWidget *widget, gconstpointer all)
{
  const char *text = get_own_text (widget);

  if (text != NULL && *text != '\0')
    g_string_append_printf ((GString *) all, "%s\n", text);
  return FALSE;
}

gpointer
hw_ui_find_type (gpointer root, GType type)
{
  return find (root, has_type, &type);
}

gpointer
hw_ui_find_id (gpointer root, const char *id)
{
  return find (root, has_id, id);
}

gpointer
hw_ui_find_label (gpointer root, const char *text)
{
  return find (root, has_text, text);
}

char *
hw_ui_get_text (gpointer root)
{
  GString *all = g_string_new (NULL);

  find (root, gather_text, all);
  return g_string_free (all, FALSE);
}

gboolean
hw_ui_shows (gpointer root, const char *part)
{
  g_autofree char *text = hw_ui_get_text (root);

  return strstr (text, part) != NULL;
}
