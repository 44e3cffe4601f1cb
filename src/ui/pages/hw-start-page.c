#include "config.h"

#include "ui/pages/hw-start-page.h"

#include "ui/compat/hw-dialogs.h"
#include "ui/pages/hw-plain-text.h"
#include "ui/state/hw-draft.h"
#include "ui/state/hw-settings.h"
#include "ui/state/hw-user-path.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>

/* More than this would push the form off the screen. */
#define MAX_DRAFTS_ABOVE 2

struct _HwStartPage {
  AdwBin parent_instance;
  GtkStringList *drafts; /* of URIs, since a path need not be UTF-8 */
  GtkStringList *recent;

  GtkBox *column;
  GtkWidget *heading;
  HwLaunchForm *form;
  GtkWidget *record_button; /* outside what scrolls, so it is on screen at any size */
  GtkWidget *draft_group;
  GtkListBox *draft_list;
  GtkWidget *discard_all;
  GtkWidget *recent_group;
  GtkListBox *recent_list;
};

G_DEFINE_FINAL_TYPE (HwStartPage, hw_start_page, ADW_TYPE_BIN)

static GtkWidget *
file_row_new (const char *path, const char *title, const char *subtitle, const char *action,
              const char *icon, const char *tooltip, const char *button_action)
{
  AdwActionRow *row = hw_plain_row_new (title, subtitle);
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "icon-name", icon, "tooltip-text", tooltip,
                                    "has-frame", FALSE, "valign", GTK_ALIGN_CENTER, NULL);

  g_object_set (button, "action-target", g_variant_new_bytestring (path), "action-name",
                button_action, NULL);
  g_object_set (row, "action-target", g_variant_new_bytestring (path), "action-name", action,
                "activatable", TRUE, "title-lines", 1, "subtitle-lines", 1, NULL);
  adw_action_row_add_suffix (row, button);
  return GTK_WIDGET (row);
}

static GtkWidget *
recent_row_new (gpointer uri, gpointer unused)
{
  g_autofree char *path = g_filename_from_uri (gtk_string_object_get_string (uri), NULL, NULL);
  g_autofree char *name = g_filename_display_basename (path);
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *place = hw_user_path_shorten (folder);

  return file_row_new (path, name, place, "win.open-path", "window-close-symbolic",
                       _ ("Remove From List"), "start.forget");
}

static GtkWidget *
draft_row_new (gpointer uri, gpointer unused)
{
  g_autofree char *path = g_filename_from_uri (gtk_string_object_get_string (uri), NULL, NULL);
  g_autofree char *name = g_filename_display_basename (path);
  g_autofree char *subtitle = NULL;
  GStatBuf status;

  *strrchr (name, '.') = '\0';
  if (g_stat (path, &status) == 0) {
    g_autoptr (GDateTime) time = g_date_time_new_from_unix_local (status.st_mtime);
    /* Translators: a date and a time, in the codes of g_date_time_format(). */
    g_autofree char *when = time != NULL ? g_date_time_format (time, _ ("%-e %B, %X")) : NULL;
    g_autofree char *size = g_format_size (status.st_size);

    subtitle = g_strjoin (" · ", when != NULL ? when : "", size, NULL);
  }
  return file_row_new (path, name, subtitle, "win.recover", "user-trash-symbolic", _ ("Discard"),
                       "start.discard");
}

static gboolean
holds (GtkStringList *list, GStrv strings)
{
  guint i = 0;

  while (strings[i] != NULL && g_strcmp0 (strings[i], gtk_string_list_get_string (list, i)) == 0)
    i++;
  return strings[i] == NULL && gtk_string_list_get_string (list, i) == NULL;
}

/* Rows that are right are left alone: the click that made the window active may be on one. */
static guint
fill_list (GtkStringList *list, GStrv paths)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) uris = NULL;

  for (gsize i = 0; paths[i] != NULL; i++) {
    g_autofree char *uri = g_filename_to_uri (paths[i], NULL, NULL);

    if (uri != NULL)
      g_strv_builder_add (builder, uri);
  }
  uris = g_strv_builder_end (builder);
  if (!holds (list, uris))
    gtk_string_list_splice (list, 0, g_list_model_get_n_items (G_LIST_MODEL (list)),
                            (const char *const *) uris);
  return g_strv_length (uris);
}

static void
refresh_recent (HwStartPage *self)
{
  g_auto (GStrv) paths = hw_settings_dup_recent ();

  gtk_widget_set_visible (self->recent_group, fill_list (self->recent, paths) > 0);
}

void
hw_start_page_refresh (HwStartPage *self)
{
  g_auto (GStrv) paths = hw_draft_list ();
  guint n_drafts = fill_list (self->drafts, paths);

  gtk_widget_set_visible (self->draft_group, n_drafts > 0);
  gtk_widget_set_visible (self->discard_all, n_drafts > 1);
  gtk_box_reorder_child_after (self->column, self->draft_group,
                               n_drafts > MAX_DRAFTS_ABOVE ? GTK_WIDGET (self->form)
                                                           : self->heading);
}

static void
forget (GtkWidget *widget, const char *action, GVariant *path)
{
  hw_settings_remove_recent (g_variant_get_bytestring (path));
}

static void
discard (GObject *alert, const char *response, HwStartPage *self)
{
  for (char **path = g_object_get_data (alert, "paths"); *path != NULL; path++) {
    HwDraft *draft = hw_draft_claim (*path, NULL);

    g_clear_pointer (&draft, hw_draft_discard);
  }
  hw_start_page_refresh (self);
}

/* Without a @path, it is about all that are listed. */
static void
ask_to_discard (GtkWidget *widget, const char *action, GVariant *path)
{
  const HwResponse responses[] = {
    { "cancel", _ ("_Cancel") },
    { "discard", _ ("_Discard"), ADW_RESPONSE_DESTRUCTIVE },
    { NULL },
  };
  HwStartPage *self = HW_START_PAGE (widget);
  guint count = path != NULL ? 1 : g_list_model_get_n_items (G_LIST_MODEL (self->drafts));
  GStrv paths = g_new0 (char *, count + 1);
  g_autofree char *body =
      g_strdup_printf (ngettext ("%u unsaved recording will be permanently lost.",
                                 "%u unsaved recordings will be permanently lost.", count),
                       count);
  GtkWidget *alert = hw_alert_present (
      widget, path != NULL ? _ ("Discard Recording?") : _ ("Discard All Recordings?"), body, NULL,
      responses);

  for (guint i = 0; i < count; i++) {
    paths[i] = path != NULL
                   ? g_variant_dup_bytestring (path, NULL)
                   : g_filename_from_uri (gtk_string_list_get_string (self->drafts, i), NULL, NULL);
  }
  g_object_set_data_full (G_OBJECT (alert), "paths", paths, (GDestroyNotify) g_strfreev);
  g_signal_connect_object (alert, "response::discard", G_CALLBACK (discard), self, 0);
}

static void
hw_start_page_class_init (HwStartPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  g_type_ensure (HW_TYPE_LAUNCH_FORM);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/org/hotwick/Hotwick/pages/hw-start-page.ui");
  gtk_widget_class_bind_template_child (widget_class, HwStartPage, drafts);
  gtk_widget_class_bind_template_child (widget_class, HwStartPage, recent);
  gtk_widget_class_bind_template_child (widget_class, HwStartPage, column);
  gtk_widget_class_bind_template_child (widget_class, HwStartPage, heading);
  gtk_widget_class_bind_template_child (widget_class, HwStartPage, form);
  gtk_widget_class_bind_template_child (widget_class, HwStartPage, record_button);
  gtk_widget_class_bind_template_child (widget_class, HwStartPage, draft_group);
  gtk_widget_class_bind_template_child (widget_class, HwStartPage, draft_list);
  gtk_widget_class_bind_template_child (widget_class, HwStartPage, discard_all);
  gtk_widget_class_bind_template_child (widget_class, HwStartPage, recent_group);
  gtk_widget_class_bind_template_child (widget_class, HwStartPage, recent_list);
  gtk_widget_class_bind_template_callback (widget_class, hw_start_page_refresh);

  gtk_widget_class_install_action (widget_class, "start.forget", "ay", forget);
  gtk_widget_class_install_action (widget_class, "start.discard", "ay", ask_to_discard);
  gtk_widget_class_install_action (widget_class, "start.discard-all", NULL, ask_to_discard);
}

static void
hw_start_page_init (HwStartPage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  hw_launch_form_set_button (self->form, self->record_button);
  gtk_list_box_bind_model (self->draft_list, G_LIST_MODEL (self->drafts), draft_row_new, NULL,
                           NULL);
  gtk_list_box_bind_model (self->recent_list, G_LIST_MODEL (self->recent), recent_row_new, NULL,
                           NULL);
  g_signal_connect_object (hw_settings_get (), "changed::recent-sessions",
                           G_CALLBACK (refresh_recent), self, G_CONNECT_SWAPPED);
  refresh_recent (self);
}

HwLaunchForm *
hw_start_page_get_form (HwStartPage *self)
{
  return self->form;
}
