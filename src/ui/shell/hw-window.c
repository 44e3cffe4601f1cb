#include "config.h"

#include "ui/shell/hw-window-private.h"

#include "engine/query/hw-text.h"
#include "ui/compat/hw-dialogs.h"
#include "ui/state/hw-settings.h"

#include <glib/gi18n.h>

#define TOAST_MARGIN 6

G_DEFINE_FINAL_TYPE (HwWindow, hw_window, ADW_TYPE_APPLICATION_WINDOW)

static gboolean
takes_snapshots (HwDocument *document)
{
  return hw_session_get_options (document->session)->modes == HW_MODE_HEAP;
}

static void
update_actions (HwWindow *self)
{
  HwDocument *document = self->document;
  const HwInfo *info = document != NULL ? &hw_document_get_profile (document)->info : NULL;
  /* A dialog inside the window does not stop the shortcuts. */
  gboolean idle = self->job == NULL && self->leaving == HW_LEAVE_NOT && self->proposed == NULL;
  gboolean recording = document != NULL && hw_document_is_recording (document);
  gboolean finished = document != NULL && !document->live;
  gboolean repeatable = finished && (document->session != NULL ||
                                     (info->command != NULL && info->command[0] != NULL));
  const struct {
    const char *name;
    gboolean enabled;
  } actions[] = {
    { "win.record", idle && (document == NULL || repeatable) },
    { "win.record-async", idle && repeatable },
    { "win.record-mode", idle && repeatable },
    { "win.record-example", idle && document == NULL },
    { "win.pause", recording && !takes_snapshots (document) },
    { "win.take-snapshot", recording && takes_snapshots (document) },
    { "win.stop", recording },
    { "win.end-program", document != NULL && hw_document_can_end_program (document) },
    { "win.recover", idle },
    { "win.save", idle && finished },
    { "win.save-as", idle && finished },
    { "win.export", idle && document != NULL },
    { "win.export-threads", idle && document != NULL },
    { "win.export-image", idle && document != NULL },
    { "win.compare", idle && document != NULL },
    { "win.compare-file", idle && document != NULL },
    { "win.get-names",
      idle && finished && hw_resymbolize_suits (hw_document_get_profile (document)) },
    { "win.choose-own-code", document != NULL },
    { "win.show-output", document != NULL },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (actions); i++)
    gtk_widget_action_set_enabled (GTK_WIDGET (self), actions[i].name, actions[i].enabled);
  gtk_widget_set_visible (self->again_button, repeatable);
  gtk_widget_set_visible (self->save_button, finished);
  hw_window_offer_kernel (self, idle && repeatable);
  hw_window_offer_flags (self, idle && repeatable);
  hw_window_update_program (self, idle && repeatable);
}

static const char *
describe_stop (const HwOptions *options)
{
  if (hw_target_has_program (&options->target))
    return _ ("Stop Recording and Leave the Program Running");
  return options->target.kind == HW_TARGET_SYSTEM ? _ ("Stop Recording")
                                                  : _ ("Detach and Leave the Process Running");
}

/* Returns whether there is one. */
static gboolean
show_download (HwWindow *self)
{
  g_autofree char *name = NULL;
  g_autofree char *received = NULL;
  g_autofree char *size = NULL;
  g_autofree char *title = NULL;
  HwDownload download;

  if (!hw_session_get_download (self->document->session, &download))
    return FALSE;

  name = hw_text_printable (download.name);
  received = hw_text_bytes (download.received, HW_TEXT_LOCAL);
  size = hw_text_bytes (download.size, HW_TEXT_LOCAL);
  title = download.size > 0
              ? g_strdup_printf (_ ("Downloading debug information for “%s”: %s of %s"), name,
                                 received, size)
              : g_strdup_printf (_ ("Downloading debug information for “%s”…"), name);
  hw_banner_set_title (self->download_banner, title);
  g_free (download.name);
  return TRUE;
}

void
hw_window_update (HwWindow *self)
{
  HwDocument *document = self->document;
  gboolean live = document != NULL && document->live;
  gboolean paused = live && hw_session_get_paused (document->session);
  gboolean downloading = live && show_download (self);
  g_autofree char *status = document != NULL ? hw_document_dup_status (document) : g_strdup ("");

  gtk_window_set_title (GTK_WINDOW (self), document != NULL ? document->name : "Hotwick");
  adw_window_title_set_subtitle (self->title, status);
  gtk_widget_set_visible (self->back_button, document != NULL);
  gtk_widget_set_visible (GTK_WIDGET (self->open_button), !live);
  gtk_widget_set_visible (self->recording_controls, live);
  gtk_widget_set_visible (GTK_WIDGET (self->pause_button), live && !takes_snapshots (document));
  gtk_widget_set_visible (self->snapshot_button, live && takes_snapshots (document));
  gtk_widget_set_visible (self->end_button, live && document->program != NULL);
  if (live)
    gtk_widget_set_tooltip_text (self->stop_button,
                                 describe_stop (hw_session_get_options (document->session)));
  gtk_widget_set_sensitive (GTK_WIDGET (self->start_page), !self->has_waited);
  hw_banner_set_revealed (self->asking_banner, self->has_waited);
  gtk_button_set_icon_name (self->pause_button,
                            paused ? "media-record-symbolic" : "media-playback-pause-symbolic");
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->pause_button),
                               paused ? _ ("Resume Recording") : _ ("Pause Recording"));
  hw_banner_set_revealed (self->download_banner, downloading);
  hw_banner_set_revealed (self->naming_banner,
                          live && !downloading && hw_session_is_naming (document->session));
  if (document != NULL)
    hw_summary_page_set_recording (self->summary, hw_document_is_recording (document));
  update_actions (self);
}

static const char *
explain_no_output (HwDocument *document)
{
  if (document->program != NULL)
    return _ ("What the program prints appears here");
  return document->session != NULL ? _ ("Only a program that Hotwick starts prints here")
                                   : _ ("Files do not keep what the program printed");
}

static void
add_view (HwWindow *self)
{
  HwAnalysis *analysis = self->document->analysis;

  self->view = HW_ANALYSIS_VIEW (hw_analysis_view_new (analysis));
  self->summary = HW_SUMMARY_PAGE (hw_summary_page_new (analysis));
  self->output = HW_OUTPUT_PAGE (hw_output_page_new (analysis, explain_no_output (self->document)));
  hw_analysis_view_add_page (self->view, GTK_WIDGET (self->summary), "summary", _ ("Summary"));
  hw_analysis_view_add_page (self->view, GTK_WIDGET (self->output), "output", _ ("Output"));

  /* After the pages, since the state may name one of them. */
  hw_analysis_restore_state (analysis, hw_analysis_get_profile (analysis)->info.view_state);
  gtk_stack_add_child (self->stack, GTK_WIDGET (self->view));
  gtk_stack_set_visible_child (self->stack, GTK_WIDGET (self->view));
}

static void
forget_toast (HwWindow *self, AdwToast *toast)
{
  if (self->toast == toast)
    g_clear_weak_pointer (&self->toast);
}

static void
dismiss_toast (HwWindow *self)
{
  AdwToast *toast = self->toast;

  g_clear_weak_pointer (&self->toast);
  if (toast != NULL)
    adw_toast_dismiss (toast);
}

static void
dismiss_banner (HwWindow *self)
{
  g_clear_pointer (&self->problem, g_free);
  hw_banner_set_revealed (self->problem_banner, FALSE);
}

static void
close_document (HwWindow *self)
{
  if (self->document != NULL && self->document->session != NULL)
    g_signal_handlers_disconnect_by_data (self->document->session, self);
  if (self->document != NULL && self->document->program != NULL)
    g_signal_handlers_disconnect_by_data (self->document->program, self);
  g_clear_pointer (&self->document, hw_document_close);
}

void
hw_window_set_document (HwWindow *self, HwDocument *document)
{
  GtkWidget *old_view = GTK_WIDGET (g_steal_pointer (&self->view));

  hw_window_stop_asking (self);
  gtk_root_set_focus (GTK_ROOT (self), NULL);
  close_document (self);
  self->document = document;
  self->summary = NULL;
  self->output = NULL;
  self->copy.pid = 0;
  self->told_of_input = self->told_of_lingering = FALSE;
  dismiss_toast (self);
  dismiss_banner (self);
  hw_window_reset_export_options (self);

  if (document != NULL) {
    add_view (self);
    hw_window_fill_modes (self);
  } else {
    g_clear_pointer (&self->previous, hw_profile_unref);
    gtk_stack_set_visible_child (self->stack, GTK_WIDGET (self->start_page));
    gtk_widget_grab_focus (GTK_WIDGET (hw_start_page_get_form (self->start_page)));
  }
  if (old_view != NULL)
    gtk_stack_remove (self->stack, old_view);
  hw_window_update (self);
}

/* Toasts lie at the bottom, unless a graph has its root there. Their widget is no larger than they
 * are, so that clicks beside them get through. */
static gboolean
place_toasts (HwWindow *self, GtkWidget *child, GdkRectangle *place)
{
  GtkWidget *graph = self->view != NULL ? hw_analysis_view_get_upright_graph (self->view) : NULL;
  int room = gtk_widget_get_width (self->overlay);
  graphene_rect_t bounds;
  int least, wanted;

  if (child != GTK_WIDGET (self->toasts))
    return FALSE;

  gtk_widget_measure (child, GTK_ORIENTATION_HORIZONTAL, -1, &least, &wanted, NULL, NULL);
  place->width = MAX (least, MIN (wanted, room));
  gtk_widget_measure (child, GTK_ORIENTATION_VERTICAL, place->width, NULL, &place->height, NULL,
                      NULL);
  place->x = (room - place->width) / 2;
  place->y = graph != NULL && gtk_widget_compute_bounds (graph, self->overlay, &bounds)
                 ? (int) bounds.origin.y + TOAST_MARGIN
                 : gtk_widget_get_height (self->overlay) - place->height;
  return TRUE;
}

AdwToast *
hw_window_toast (HwWindow *self, const char *text)
{
  g_autofree char *markup = g_markup_escape_text (text, -1);
  AdwToast *toast = adw_toast_new (markup);

  dismiss_toast (self);
  g_set_weak_pointer (&self->toast, toast);
  g_signal_connect_object (toast, "dismissed", G_CALLBACK (forget_toast), self, G_CONNECT_SWAPPED);
  adw_toast_set_priority (toast, ADW_TOAST_PRIORITY_HIGH);
  adw_toast_overlay_add_toast (self->toasts, toast);
  return toast;
}

void
hw_window_show_problem (HwWindow *self, const char *message)
{
  g_autofree char *valid = g_utf8_make_valid (message, -1);
  g_autofree char *text = hw_text_printable (valid);
  g_autofree char *both = NULL;

  /* The first problem is likely the cause of the later ones, so it stays. */
  if (self->problem == NULL)
    self->problem = g_strdup (text);
  both = g_strjoin (" ", self->problem, g_str_equal (self->problem, text) ? NULL : text, NULL);
  hw_banner_set_title (self->problem_banner, both);
  hw_banner_set_revealed (self->problem_banner, TRUE);
}

gboolean
hw_window_report (HwWindow *self, const char *heading, const GError *error)
{
  if (error != NULL && !g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    hw_alert_present_error (GTK_WIDGET (self), heading, error->message);
  return error != NULL;
}

static void
on_job_done (gpointer owner, HwFileJob *job, const GError *error)
{
  HwWindow *self = owner;

  self->job = NULL;
  hw_progress_bar_set_job (self->progress, NULL);
  if (!gtk_widget_get_realized (owner))
    return;
  self->job_done (self, job, error);
  if (!gtk_widget_get_realized (owner))
    return;
  hw_window_update (self);
  hw_window_save_if_due (self);
  hw_window_open_waiting (self);
}

void
hw_window_run_job (HwWindow *self, HwFileJob *job, HwFileJobDone done)
{
  g_return_if_fail (self->job == NULL);

  self->job = job;
  self->job_done = done;
  hw_file_job_start (job, self, on_job_done);
  hw_progress_bar_set_job (self->progress, job);
  hw_window_update (self);
}

char *
hw_window_dup_folder (HwWindow *self)
{
  g_auto (GStrv) recent = hw_settings_dup_recent ();
  const char *path = NULL;

  if (self->document != NULL)
    path = self->document->path != NULL ? self->document->path : self->document->source;
  if (path == NULL)
    path = recent[0];
  return path != NULL ? g_path_get_dirname (path) : NULL;
}

/* Afresh each time, since other windows come and go. */
static void
build_menu (GtkMenuButton *button, gpointer data)
{
  HwWindow *self = data;
  g_autoptr (GMenu) exports = NULL;

  g_menu_remove_all (self->session_menu);
  if (self->document == NULL)
    return;
  exports = hw_window_build_export_menu (hw_document_get_profile (self->document));
  g_menu_append (self->session_menu, _ ("Save _As…"), "win.save-as");
  g_menu_append_submenu (self->session_menu, _ ("_Export"), G_MENU_MODEL (exports));
  hw_window_add_compare_item (self, self->session_menu);
  g_menu_append (self->session_menu, _ ("_Get Names…"), "win.get-names");
}

static void
show_output (GtkWidget *widget, const char *action, GVariant *unused)
{
  hw_analysis_view_show_page (HW_WINDOW (widget)->view, "output");
}

static void
close_action (GtkWidget *widget, const char *action, GVariant *unused)
{
  HwWindow *self = HW_WINDOW (widget);

  hw_window_leave (self, self->document != NULL ? HW_LEAVE_SESSION : HW_LEAVE_WINDOW);
}

static gboolean
close_request (GtkWindow *window)
{
  hw_window_leave (HW_WINDOW (window), HW_LEAVE_WINDOW);
  return TRUE;
}

static void
skip_names (HwWindow *self)
{
  if (self->document != NULL && self->document->live)
    hw_session_skip_symbols (self->document->session);
}

static void
cancel_downloads (HwWindow *self)
{
  if (self->document != NULL && self->document->live)
    hw_session_cancel_downloads (self->document->session);
  hw_window_update (self);
}

static void
on_active_changed (HwWindow *self)
{
  if (self->document == NULL && gtk_window_is_active (GTK_WINDOW (self)))
    hw_start_page_refresh (self->start_page);
}

/* GTK 4.8 moves the focus into a menu that closes from a submenu, where no key reaches us. */
static void
on_focus_changed (GtkRoot *root)
{
  GtkWidget *focus = gtk_root_get_focus (root);
  GtkWidget *menu = focus != NULL ? gtk_widget_get_ancestor (focus, GTK_TYPE_POPOVER) : NULL;

  if (menu != NULL && !gtk_widget_get_visible (menu))
    gtk_root_set_focus (root, NULL);
}

/* Not in dispose(): a job or a dialog may hold the window for a while after it is destroyed. */
static void
unrealize (GtkWidget *widget)
{
  HwWindow *self = HW_WINDOW (widget);

  if (self->job != NULL)
    hw_file_job_cancel (self->job);
  hw_window_stop_asking (self);
  g_clear_pointer (&self->build_output, g_free);
  close_document (self);
  g_clear_pointer (&self->claimed, hw_draft_release);
  GTK_WIDGET_CLASS (hw_window_parent_class)->unrealize (widget);
}

static void
finalize (GObject *object)
{
  HwWindow *self = HW_WINDOW (object);

  g_clear_pointer (&self->previous, hw_profile_unref);
  g_clear_weak_pointer (&self->toast);
  g_clear_weak_pointer (&self->lingering_toast);
  g_free (self->problem);
  g_queue_clear_full (&self->waiting, g_free);
  G_OBJECT_CLASS (hw_window_parent_class)->finalize (object);
}

static void
hw_window_class_init (HwWindowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = finalize;
  widget_class->unrealize = unrealize;
  GTK_WINDOW_CLASS (klass)->close_request = close_request;

  g_type_ensure (HW_TYPE_BANNER);
  g_type_ensure (HW_TYPE_PROGRESS_BAR);
  g_type_ensure (HW_TYPE_START_PAGE);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/org/hotwick/Hotwick/shell/hw-window.ui");
  gtk_widget_class_bind_template_child (widget_class, HwWindow, title);
  gtk_widget_class_bind_template_child (widget_class, HwWindow, back_button);
  gtk_widget_class_bind_template_child (widget_class, HwWindow, open_button);
  gtk_widget_class_bind_template_child (widget_class, HwWindow, again_button);
  gtk_widget_class_bind_template_child (widget_class, HwWindow, modes_menu);
  gtk_widget_class_bind_template_child (widget_class, HwWindow, recording_controls);
  gtk_widget_class_bind_template_child (widget_class, HwWindow, stop_button);
  gtk_widget_class_bind_template_child (widget_class, HwWindow, pause_button);
  gtk_widget_class_bind_template_child (widget_class, HwWindow, snapshot_button);
  gtk_widget_class_bind_template_child (widget_class, HwWindow, end_button);
  gtk_widget_class_bind_template_child (widget_class, HwWindow, save_button);
  gtk_widget_class_bind_template_child (widget_class, HwWindow, menu_button);
  gtk_widget_class_bind_template_child (widget_class, HwWindow, session_menu);
  gtk_widget_class_bind_template_child (widget_class, HwWindow, problem_banner);
  gtk_widget_class_bind_template_child (widget_class, HwWindow, in_step_banner);
  gtk_widget_class_bind_template_child (widget_class, HwWindow, flags_banner);
  gtk_widget_class_bind_template_child (widget_class, HwWindow, program_banner);
  gtk_widget_class_bind_template_child (widget_class, HwWindow, naming_banner);
  gtk_widget_class_bind_template_child (widget_class, HwWindow, download_banner);
  gtk_widget_class_bind_template_child (widget_class, HwWindow, asking_banner);
  gtk_widget_class_bind_template_child (widget_class, HwWindow, overlay);
  gtk_widget_class_bind_template_child (widget_class, HwWindow, toasts);
  gtk_widget_class_bind_template_child (widget_class, HwWindow, stack);
  gtk_widget_class_bind_template_child (widget_class, HwWindow, start_page);
  gtk_widget_class_bind_template_child (widget_class, HwWindow, progress);
  gtk_widget_class_bind_template_callback (widget_class, dismiss_banner);
  gtk_widget_class_bind_template_callback (widget_class, skip_names);
  gtk_widget_class_bind_template_callback (widget_class, cancel_downloads);
  gtk_widget_class_bind_template_callback (widget_class, hw_window_stop_asking);
  gtk_widget_class_bind_template_callback (widget_class, hw_window_record_with_kernel);
  gtk_widget_class_bind_template_callback (widget_class, hw_window_record_with_flags);
  gtk_widget_class_bind_template_callback (widget_class, hw_window_answer_program_banner);
  gtk_widget_class_bind_template_callback (widget_class, place_toasts);
  gtk_widget_class_bind_template_callback (widget_class, on_active_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_focus_changed);

  gtk_widget_class_install_action (widget_class, "win.close", NULL, close_action);
  gtk_widget_class_install_action (widget_class, "win.show-output", NULL, show_output);
  hw_window_install_record_actions (widget_class);
  hw_window_install_again_actions (widget_class);
  hw_window_install_program_actions (widget_class);
  hw_window_install_open_actions (widget_class);
  hw_window_install_save_actions (widget_class);
  hw_window_install_name_actions (widget_class);
  hw_window_install_compare_actions (widget_class);
}

static void
hw_window_init (HwWindow *self)
{
  GSettings *settings = hw_settings_get ();

  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_window_set_default_size (GTK_WINDOW (self), g_settings_get_int (settings, "window-width"),
                               g_settings_get_int (settings, "window-height"));
  if (g_settings_get_boolean (settings, "window-maximized"))
    gtk_window_maximize (GTK_WINDOW (self));

  hw_banner_set_button_label (self->problem_banner, _ ("_Dismiss"));
  hw_banner_set_button_label (self->in_step_banner, _ ("Record With _Kernel Sampler"));
  hw_banner_set_button_label (self->flags_banner, _ ("Record With _Names"));
  hw_banner_set_title (self->naming_banner, _ ("Looking up function names and source lines…"));
  hw_banner_set_button_label (self->naming_banner, _ ("S_kip"));
  hw_banner_set_button_label (self->download_banner, _ ("Ca_ncel"));
  hw_banner_set_button_label (self->asking_banner, _ ("Ca_ncel"));
  gtk_menu_button_set_create_popup_func (self->menu_button, build_menu, self, NULL);
  hw_window_init_opening (self);
  hw_window_set_document (self, NULL);
}

HwWindow *
hw_window_new (GtkApplication *application)
{
  /* In a group of its own, so that its dialogs do not block the other windows. */
  g_autoptr (GtkWindowGroup) group = gtk_window_group_new ();
  HwWindow *self = g_object_new (HW_TYPE_WINDOW, "application", application, NULL);

  gtk_window_group_add_window (group, GTK_WINDOW (self));
  return self;
}

HwDocument *
hw_window_get_document (HwWindow *self)
{
  return self->document;
}
