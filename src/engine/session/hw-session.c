#include "engine/session/hw-session.h"

#include "engine/linux/hw-process-list.h"
#include "engine/session/hw-recorder.h"

enum {
  PROGRAM_STARTING,
  SESSION_STARTED,
  REGISTER_FAILED,
  DEREGISTER_FAILED,
  OUTPUT_UPDATED,
  PROFILE_UPDATED,
  SESSION_ENDED,
  N_SIGNALS,
  /* News that is no signal. */
  ONLY_CHILDREN_LEFT,
  RELEASED,
};

/* A signal on its way from the recorder's thread. */
typedef struct {
  guint signal;
  GError *error;
  HwProfile *profile;
  gboolean naming;
  HwLauncher *launcher;
} News;

struct _HwSession {
  GObject parent_instance;

  HwOptions *options;
  GMainContext *context;
  HwStartedProgram *program;

  HwRecorder *recorder; /* from the start until session-ended */
  GThread *thread;
  HwOutcome outcome;
  HwProfile *profile;
  gboolean naming;
  gboolean paused;
  gboolean outlasts_program;

  GMutex lock; /* guards the news */
  GQueue news;
};

G_DEFINE_FINAL_TYPE (HwSession, hw_session, G_TYPE_OBJECT)

static guint signals[N_SIGNALS];

static void
free_news (News *news)
{
  g_clear_error (&news->error);
  g_clear_pointer (&news->profile, hw_profile_unref);
  g_free (news);
}

static void
announce (HwSession *self, News *news)
{
  if (news->signal == ONLY_CHILDREN_LEFT) {
    self->outlasts_program = TRUE;
  } else if (news->signal == RELEASED) {
    hw_started_program_take_over (self->program, news->launcher);
  } else if (news->signal == OUTPUT_UPDATED) {
    hw_started_program_announce_output (self->program);
  } else if (news->signal == PROFILE_UPDATED) {
    hw_profile_unref (self->profile);
    self->profile = g_steal_pointer (&news->profile);
    self->naming = news->naming;
  } else if (news->signal == SESSION_ENDED) {
    HwOutcome *outcome = g_thread_join (g_steal_pointer (&self->thread));

    self->outcome = *outcome;
    g_free (outcome);
    g_clear_pointer (&self->recorder, hw_recorder_free);
  }

  if (news->signal < N_SIGNALS)
    g_signal_emit (self, signals[news->signal], 0, news->error);
  if (news->signal == SESSION_ENDED)
    g_object_unref (self);
}

static gboolean
announce_next (gpointer data)
{
  HwSession *self = data;
  News *news;

  g_mutex_lock (&self->lock);
  news = g_queue_pop_head (&self->news);
  g_mutex_unlock (&self->lock);

  announce (self, news);
  free_news (news);
  return G_SOURCE_REMOVE;
}

static int
compare_signals (gconstpointer first, gconstpointer second)
{
  return ((const News *) first)->signal != ((const News *) second)->signal;
}

/* An update replaces one that is still waiting, so a busy main thread does not fall behind. */
static void
post (HwSession *self, News news)
{
  gboolean is_update = news.signal == OUTPUT_UPDATED || news.signal == PROFILE_UPDATED;
  g_autoptr (GSource) source = NULL;
  GList *waiting;

  g_mutex_lock (&self->lock);
  waiting = is_update ? g_queue_find_custom (&self->news, &news, compare_signals) : NULL;
  if (waiting != NULL) {
    free_news (waiting->data);
    waiting->data = g_memdup2 (&news, sizeof news);
  } else {
    g_queue_push_tail (&self->news, g_memdup2 (&news, sizeof news));
    source = g_idle_source_new ();
    g_source_set_priority (source, G_PRIORITY_DEFAULT);
    g_source_set_callback (source, announce_next, g_object_ref (self), g_object_unref);
    g_source_attach (source, self->context);
  }
  g_mutex_unlock (&self->lock);
}

static void
on_register_failed (gpointer data, GError *error)
{
  post (data, (News){ .signal = REGISTER_FAILED, .error = error });
}

static void
on_deregister_failed (gpointer data, GError *error)
{
  post (data, (News){ .signal = DEREGISTER_FAILED, .error = error });
}

static void
on_output_updated (gpointer data)
{
  post (data, (News){ .signal = OUTPUT_UPDATED });
}

static void
on_profile_updated (gpointer data, HwProfile *profile, gboolean naming)
{
  post (data, (News){ .signal = PROFILE_UPDATED, .profile = profile, .naming = naming });
}

static void
on_only_children_left (gpointer data)
{
  post (data, (News){ .signal = ONLY_CHILDREN_LEFT });
}

static void
on_released (gpointer data, HwLauncher *launcher)
{
  post (data, (News){ .signal = RELEASED, .launcher = launcher });
}

static gpointer
run_recorder (gpointer data)
{
  static const HwRecorderListener listener = {
    on_register_failed, on_deregister_failed,  on_output_updated,
    on_profile_updated, on_only_children_left, on_released,
  };
  HwSession *self = data;
  HwOutcome outcome = hw_recorder_run (self->recorder, &listener, self);

  post (self, (News){ .signal = SESSION_ENDED });
  return g_memdup2 (&outcome, sizeof outcome);
}

static void
hw_session_finalize (GObject *object)
{
  HwSession *self = HW_SESSION (object);

  g_clear_pointer (&self->options, hw_options_free);
  g_clear_pointer (&self->profile, hw_profile_unref);
  g_clear_error (&self->outcome.error);
  g_free (self->outcome.backup);
  g_object_unref (self->program);
  g_main_context_unref (self->context);
  g_mutex_clear (&self->lock);

  G_OBJECT_CLASS (hw_session_parent_class)->finalize (object);
}

static void
hw_session_class_init (HwSessionClass *klass)
{
  static const char *const names[N_SIGNALS] = {
    [PROGRAM_STARTING] = "program-starting", [SESSION_STARTED] = "session-started",
    [REGISTER_FAILED] = "register-failed",   [DEREGISTER_FAILED] = "deregister-failed",
    [OUTPUT_UPDATED] = "output-updated",     [PROFILE_UPDATED] = "profile-updated",
    [SESSION_ENDED] = "session-ended",
  };

  G_OBJECT_CLASS (klass)->finalize = hw_session_finalize;

  for (guint i = 0; i < N_SIGNALS; i++) {
    guint n_parameters = i == REGISTER_FAILED || i == DEREGISTER_FAILED ? 1 : 0;

    signals[i] = g_signal_new (names[i], HW_TYPE_SESSION, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                               G_TYPE_NONE, n_parameters, G_TYPE_ERROR);
  }
}

static void
hw_session_init (HwSession *self)
{
  self->context = g_main_context_ref_thread_default ();
  self->program = hw_started_program_new ();
  g_mutex_init (&self->lock);
}

HwSession *
hw_session_new (const HwOptions *options)
{
  HwSession *self = g_object_new (HW_TYPE_SESSION, NULL);

  self->options = hw_options_copy (options);
  return self;
}

const HwOptions *
hw_session_get_options (HwSession *self)
{
  return self->options;
}

static void
on_starting (gpointer self)
{
  g_signal_emit (self, signals[PROGRAM_STARTING], 0);
}

/* Any thread. */
static HwRecorder *
prepare (HwSession *self, GError **error)
{
  if (!hw_options_check (self->options, error))
    return NULL;
  if (self->options->target.birth != 0 &&
      !hw_process_list_check_birth (self->options->target.pid, self->options->target.birth, error))
    return NULL;
  return hw_recorder_new (self->options, hw_started_program_get_console (self->program),
                          on_starting, self, error);
}

/* Takes @recorder, which is NULL after a failure. */
static gboolean
begin (HwSession *self, HwRecorder *recorder)
{
  if (recorder == NULL)
    return FALSE;

  self->recorder = recorder;
  hw_started_program_set_terminal (self->program, hw_recorder_take_terminal (recorder));
  self->profile = hw_recorder_snapshot (self->recorder);
  post (self, (News){ .signal = SESSION_STARTED });
  self->thread = g_thread_new ("hw-recorder", run_recorder, g_object_ref (self));
  return TRUE;
}

gboolean
hw_session_start (HwSession *self, GError **error)
{
  g_return_val_if_fail (HW_IS_SESSION (self), FALSE);
  g_return_val_if_fail (self->profile == NULL, FALSE);
  g_return_val_if_fail (self->options->output != NULL, FALSE);

  return begin (self, prepare (self, error));
}

static void
prepare_in_thread (GTask *task, gpointer self, gpointer data, GCancellable *cancellable)
{
  GError *error = NULL;
  HwRecorder *recorder = prepare (self, &error);

  if (recorder != NULL)
    g_task_return_pointer (task, recorder, NULL);
  else
    g_task_return_error (task, error);
}

void
hw_session_start_async (HwSession *self, GAsyncReadyCallback callback, gpointer data)
{
  g_autoptr (GTask) task = NULL;

  g_return_if_fail (HW_IS_SESSION (self));
  g_return_if_fail (self->profile == NULL);
  g_return_if_fail (self->options->output != NULL);

  task = g_task_new (self, NULL, callback, data);
  g_task_run_in_thread (task, prepare_in_thread);
}

gboolean
hw_session_start_finish (HwSession *self, GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (g_task_is_valid (result, self), FALSE);

  return begin (self, g_task_propagate_pointer (G_TASK (result), error));
}

guint32
hw_session_get_pid (HwSession *self)
{
  return self->recorder != NULL ? hw_recorder_get_pid (self->recorder) : 0;
}

static void
order (HwSession *self, HwRecorderOrder what, int value)
{
  g_return_if_fail (HW_IS_SESSION (self));

  if (self->recorder != NULL)
    hw_recorder_order (self->recorder, what, value);
}

void
hw_session_set_paused (HwSession *self, gboolean paused)
{
  self->paused = paused != FALSE;
  order (self, HW_ORDER_PAUSE, self->paused);
}

gboolean
hw_session_get_paused (HwSession *self)
{
  return self->paused;
}

void
hw_session_take_snapshot (HwSession *self)
{
  order (self, HW_ORDER_TAKE_SNAPSHOT, 0);
}

void
hw_session_stop (HwSession *self)
{
  order (self, HW_ORDER_STOP, 0);
}

void
hw_session_end_program (HwSession *self)
{
  order (self, HW_ORDER_END_PROGRAM, 0);
}

void
hw_session_send_signal (HwSession *self, int number)
{
  order (self, HW_ORDER_SIGNAL, number);
}

void
hw_session_skip_symbols (HwSession *self)
{
  order (self, HW_ORDER_SKIP_SYMBOLS, 0);
}

gboolean
hw_session_is_naming (HwSession *self)
{
  return self->naming;
}

gboolean
hw_session_get_download (HwSession *self, HwDownload *download)
{
  return self->recorder != NULL &&
         hw_downloads_get_current (hw_recorder_get_downloads (self->recorder), download);
}

void
hw_session_cancel_downloads (HwSession *self)
{
  if (self->recorder != NULL)
    hw_downloads_cancel (hw_recorder_get_downloads (self->recorder));
}

HwProfile *
hw_session_get_profile (HwSession *self)
{
  return self->profile;
}

HwStartedProgram *
hw_session_get_program (HwSession *self)
{
  return self->program;
}

gboolean
hw_session_outlasts_program (HwSession *self)
{
  return self->outlasts_program;
}

char *
hw_session_take_output (HwSession *self)
{
  return hw_console_take (hw_started_program_get_console (self->program));
}

const GError *
hw_session_get_error (HwSession *self)
{
  return self->outcome.error;
}

gboolean
hw_session_has_file (HwSession *self)
{
  return self->outcome.has_file;
}

const char *
hw_session_get_backup (HwSession *self)
{
  return self->outcome.backup;
}

gboolean
hw_session_left_children (HwSession *self)
{
  return self->outcome.left_children;
}
