#include "config.h"

#include "engine/runtimes/hw-unnamed-runtime.h"
#include "engine/session/hw-recorder.h"

#include "engine/base/hw-error.h"
#include "engine/model/hw-function-names.h"
#include "engine/sources/hw-sources.h"
#include "engine/store/hw-writer.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#define DRAIN_INTERVAL (50 * HW_MILLISECOND)
#define PUBLISH_INTERVAL (500 * HW_MILLISECOND)
#define OUTPUT_INTERVAL (20 * HW_MILLISECOND)
#define TIME_TO_START (500 * HW_MILLISECOND)
#define TIME_TO_STOP (5 * HW_SECOND)
/* Some children end with the program, as the first process of a sandbox does. */
#define TIME_FOR_CHILDREN (250 * HW_MILLISECOND)
#define NAMING_STEP_US 50000
#define PACKETS_AT_ONCE 256

/* Calls a function of every source that has it. */
#define CALL_SOURCES(self, function, ...)                                                          \
  for (HwSource **source = (self)->sources; *source != NULL; source++) {                           \
    if ((*source)->class->function != NULL)                                                        \
      (*source)->class->function (*source, ##__VA_ARGS__);                                         \
  }

typedef struct {
  HwRecorderOrder order;
  int value;
} Order;

struct _HwRecorder {
  HwRecording recording;
  HwSource **sources; /* ends with NULL; NULL until there is a plan */
  HwLauncher *launcher;
  guint32 pid;
  int status; /* the program's, as from wait(), or -1 */
  HwWriter *writer;
  HwConsole *output;
  int orders[2]; /* a pipe */

  const HwRecorderListener *listener;
  gpointer data;

  gint64 stop_deadline;     /* 0 unless a stop has been asked for */
  gint64 children_deadline; /* 0 unless the program has just exited and left some */
  GArray *endings;          /* Orders that wait for the last heap snapshot; NULL before the first */
  gboolean ending_program;
  gboolean over;
  gboolean skip_symbols;
  gboolean has_output;
  gint64 next_output;
  gboolean runs_on;    /* the supervisor has confirmed a stop */
  GError *write_error; /* of the latest attempt */
  HwOutcome outcome;
};

static HwInfo *
get_info (HwRecorder *self)
{
  return hw_builder_get_info (self->recording.builder);
}

static gboolean
prepare_sources (HwRecorder *self, HwPlan *plan, GError **error)
{
  self->sources = hw_sources_new (&self->recording, plan->sampler);
  for (HwSource **source = self->sources; *source != NULL; source++) {
    if ((*source)->class->prepare != NULL && !(*source)->class->prepare (*source, plan, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
connect_sources (HwRecorder *self, const HwPlan *plan, GError **error)
{
  guint32 supervisor = hw_launcher_get_supervisor (self->launcher);

  for (HwSource **source = self->sources; *source != NULL; source++) {
    if ((*source)->class->connect != NULL &&
        !(*source)->class->connect (*source, plan, supervisor, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
launch (HwRecorder *self, const HwOptions *options, GHookFunc starting, gpointer data,
        GError **error)
{
  g_autofree HwDelivery *started = g_new0 (HwDelivery, 1);
  g_auto (HwPlan) plan = { 0 };

  if (!hw_plan_init (&plan, options, error) || !prepare_sources (self, &plan, error))
    return FALSE;

  self->writer = hw_writer_new (options->output, error);
  if (self->writer != NULL)
    self->launcher = hw_launcher_new (options, error);
  if (self->launcher == NULL || !connect_sources (self, &plan, error))
    return FALSE;
  if (plan.command.program != NULL)
    starting (data);
  if (!hw_launcher_start (self->launcher, &plan, options, &started->packet.control, error))
    return FALSE;

  self->pid = started->packet.control.pid;
  self->recording.origin = (gint64) started->packet.control.time;
  hw_process_table_set_origin (self->recording.processes, self->recording.origin);
  CALL_SOURCES (self, receive, started)
  for (HwSource **source = self->sources; *source != NULL; source++) {
    if ((*source)->class->attach != NULL && !(*source)->class->attach (*source, &plan, error))
      return FALSE;
  }
  return TRUE;
}

HwRecorder *
hw_recorder_new (const HwOptions *options, HwConsole *output, GHookFunc starting, gpointer data,
                 GError **error)
{
  g_autoptr (HwRecorder) self = g_new0 (HwRecorder, 1);

  self->output = output;
  self->status = -1;
  self->orders[0] = self->orders[1] = -1;
  hw_recording_init (&self->recording, options);

  if (pipe2 (self->orders, O_CLOEXEC | O_NONBLOCK) != 0) {
    g_set_error (error, HW_ERROR, HW_ERROR_FAILED, _ ("Cannot prepare the recording: %s."),
                 g_strerror (errno));
    return NULL;
  }
  return launch (self, options, starting, data, error) ? g_steal_pointer (&self) : NULL;
}

void
hw_recorder_free (HwRecorder *self)
{
  if (self->sources != NULL) {
    CALL_SOURCES (self, free)
  }
  g_free (self->sources);
  g_clear_pointer (&self->launcher, hw_launcher_free);
  g_clear_pointer (&self->writer, hw_writer_free);
  hw_recording_clear (&self->recording);
  hw_socket_close_fds (self->orders);
  g_clear_error (&self->write_error);
  g_clear_pointer (&self->endings, g_array_unref);
  g_free (self);
}

guint32
hw_recorder_get_pid (HwRecorder *self)
{
  return self->pid;
}

int
hw_recorder_take_terminal (HwRecorder *self)
{
  return hw_launcher_take_terminal (self->launcher);
}

HwProfile *
hw_recorder_snapshot (HwRecorder *self)
{
  return hw_builder_snapshot (self->recording.builder);
}

void
hw_recorder_order (HwRecorder *self, HwRecorderOrder order, int value)
{
  if (write (self->orders[1], &(Order){ order, value }, sizeof (Order)) < 0)
    g_debug ("An order to the recorder was dropped: %s", g_strerror (errno));
}

HwDownloads *
hw_recorder_get_downloads (HwRecorder *self)
{
  return self->recording.downloads;
}

static void
stop (HwRecorder *self)
{
  if (self->stop_deadline == 0) {
    self->stop_deadline = hw_recording_now (&self->recording) + TIME_TO_STOP;
    hw_launcher_send (self->launcher, HW_CONTROL_SET_STATE, HW_STATE_STOPPED);
  }
}

static void
end_program (HwRecorder *self)
{
  /* Only a program that we started is ours to end. */
  if (!hw_target_has_program (&self->recording.options->target))
    stop (self);
  else if (!self->ending_program)
    hw_launcher_send (self->launcher, HW_CONTROL_END_PROGRAM, 0);
  self->ending_program = TRUE;
}

/* The agent may not have reported in yet. But an ending waits only for one that is sure to come. */
static void
ask_for_heap (HwRecorder *self, gboolean is_last)
{
  HwRecording *recording = &self->recording;
  gboolean stays_open = !is_last || recording->options->target.kind == HW_TARGET_PROCESS;

  CALL_SOURCES (self, drain)
  hw_heap_requests_add (&recording->heap, is_last,
                        stays_open ? hw_recording_now (recording) + HW_TIME_TO_BEGIN_SNAPSHOT : 0);
  CALL_SOURCES (self, drain)
}

static gboolean
awaits_heap (HwRecorder *self)
{
  const HwHeapRequests *requests = &self->recording.heap;

  return !self->skip_symbols &&
         (requests->n_awaited > 0 ||
          hw_heap_requests_are_open (requests, hw_recording_now (&self->recording)));
}

static void
end_if_due (HwRecorder *self)
{
  if (self->endings == NULL || self->over || awaits_heap (self))
    return;

  for (guint i = 0; i < self->endings->len; i++) {
    const Order *order = &g_array_index (self->endings, Order, i);

    if (order->order == HW_ORDER_STOP)
      stop (self);
    else if (order->order == HW_ORDER_END_PROGRAM)
      end_program (self);
    else
      hw_launcher_send (self->launcher, HW_CONTROL_SIGNAL, order->value);
  }
  g_array_set_size (self->endings, 0);
}

/* Takes an order to stop, to end the program or to signal it. */
static void
end (HwRecorder *self, Order order)
{
  if (self->endings == NULL) {
    self->endings = g_array_new (FALSE, FALSE, sizeof order);
    if (self->recording.options->modes == HW_MODE_HEAP && !self->skip_symbols)
      ask_for_heap (self, TRUE);
  }
  g_array_append_val (self->endings, order);
  end_if_due (self);
}

static void
obey (HwRecorder *self)
{
  Order order;

  while (read (self->orders[0], &order, sizeof order) == sizeof order) {
    if (order.order == HW_ORDER_SKIP_SYMBOLS)
      self->skip_symbols = TRUE;
    if (self->over)
      continue;

    if (order.order == HW_ORDER_PAUSE) {
      hw_recording_set_paused (&self->recording, order.value);
      hw_launcher_send (self->launcher, HW_CONTROL_SET_STATE,
                        order.value ? HW_STATE_PAUSED : HW_STATE_RECORDING);
      /* Counters run on, so what falls on each side is decided by when they are read. */
      CALL_SOURCES (self, drain)
    } else if (order.order == HW_ORDER_STOP || order.order == HW_ORDER_END_PROGRAM ||
               order.order == HW_ORDER_SIGNAL) {
      end (self, order);
    } else if (order.order == HW_ORDER_TAKE_SNAPSHOT && self->endings == NULL) {
      ask_for_heap (self, FALSE);
    }
  }
}

static void
note_exit (HwRecorder *self, const HwControl *control)
{
  HwInfo *info = get_info (self);
  int status = control->exit.status;

  self->status = status;
  info->exit_status = WIFSIGNALED (status) ? 128 + WTERMSIG (status) : WEXITSTATUS (status);
  info->end = WIFSIGNALED (status) ? HW_END_SIGNALED : HW_END_EXITED;
  if (self->ending_program)
    info->end = HW_END_ENDED;

  self->outcome.left_children = control->exit.children_left != 0;
  if (self->outcome.left_children)
    self->children_deadline = hw_recording_now (&self->recording) + TIME_FOR_CHILDREN;
}

static void
note_children_if_due (HwRecorder *self, gint64 now)
{
  if (self->children_deadline == 0 || now < self->children_deadline || self->ending_program ||
      self->over)
    return;

  self->children_deadline = 0;
  if (self->recording.options->wait_children)
    self->listener->only_children_left (self->data);
  else
    stop (self);
}

static void
hear (HwRecorder *self, HwDelivery *delivery)
{
  const HwControl *control = &delivery->packet.control;

  CALL_SOURCES (self, receive, delivery)

  if (control->type == HW_CONTROL_OUTPUT) {
    hw_console_append (self->output, delivery->packet.text, delivery->text_length, control->number);
    self->has_output = TRUE;
  } else if (control->type == HW_CONTROL_TARGET_EXITED) {
    note_exit (self, control);
  } else if (control->type == HW_CONTROL_ALL_EXITED) {
    if (self->recording.options->target.kind == HW_TARGET_PROCESS)
      hw_recording_say (&self->recording, HW_MESSAGE_INFO, "%s", _ ("The process has exited."));
    self->outcome.left_children = FALSE;
    self->over = TRUE;
  } else if (control->type == HW_CONTROL_STOPPED) {
    self->over = self->runs_on = TRUE;
  }
}

static void
give_up (HwRecorder *self, const char *message)
{
  GError *error = g_error_new_literal (HW_ERROR, HW_ERROR_FAILED, message);

  hw_recording_say (&self->recording, HW_MESSAGE_WARNING, "%s", message);
  self->outcome.error = g_error_copy (error);
  self->listener->deregister_failed (self->data, error);
  self->over = TRUE;
}

static void
listen_until (HwRecorder *self, gint64 deadline)
{
  struct pollfd fds[] = { { hw_launcher_get_fd (self->launcher), POLLIN },
                          { self->orders[0], POLLIN } };
  gint64 now = hw_recording_now (&self->recording);
  gint64 left = MAX (deadline - now, 0);
  HwDelivery *delivery = NULL;

  ppoll (fds, G_N_ELEMENTS (fds), &(struct timespec){ left / HW_SECOND, left % HW_SECOND }, NULL);
  if (fds[1].revents != 0)
    obey (self);
  for (int i = 0; i < PACKETS_AT_ONCE && !self->over &&
                  (delivery = hw_launcher_receive (self->launcher)) != NULL;
       i++)
    hear (self, delivery);

  if (hw_launcher_is_gone (self->launcher))
    give_up (
        self,
        _ ("The recording ended early, because Hotwick’s supervisor process was killed. The program may still be running; its agent stays until it exits."));
  else if (delivery == NULL && self->stop_deadline != 0 && now > self->stop_deadline)
    give_up (
        self,
        _ ("The program’s agent could not be told to stop, because Hotwick’s supervisor process does not answer. It stays until the program exits."));
}

/* A failed write is tried again with the next snapshot, in case room has been made. */
static void
save (HwRecorder *self, HwProfile *snapshot)
{
  g_autoptr (GError) error = NULL;

  if (!self->recording.has_data)
    return;

  if (hw_writer_append (self->writer, snapshot, &error) && hw_writer_commit (self->writer, &error))
    self->outcome.has_file = TRUE;
  if (error != NULL && self->write_error == NULL)
    hw_recording_say (&self->recording, HW_MESSAGE_INFO, "%s", error->message);

  g_clear_error (&self->write_error);
  self->write_error = g_steal_pointer (&error);
}

static void
publish (HwRecorder *self, gboolean naming)
{
  g_autoptr (HwProfile) snapshot = hw_recorder_snapshot (self);

  self->listener->profile_updated (self->data, hw_profile_ref (snapshot), naming);
  save (self, snapshot);
}

static void
pass_on_output (HwRecorder *self)
{
  if (!self->has_output)
    return;
  self->listener->output_updated (self->data);
  self->has_output = FALSE;
  self->next_output = hw_recording_now (&self->recording) + OUTPUT_INTERVAL;
}

static void
pass_on_news (HwRecorder *self)
{
  GError *error;

  while ((error = g_queue_pop_head (&self->recording.failures)) != NULL)
    self->listener->register_failed (self->data, error);
  pass_on_output (self);
}

/* One is left to the target, and two as it starts, when a runtime compiles on a second thread. */
static void
share_processors (HwRecorder *self, gint64 now)
{
  guint n_processors = MAX (g_get_num_processors (), 2);

  hw_symbolizer_set_processors (self->recording.symbolizer,
                                n_processors - (now < TIME_TO_START ? 2 : 1));
}

static void
record (HwRecorder *self)
{
  gint64 duration = self->recording.options->duration;
  gint64 next_drain = DRAIN_INTERVAL / 2;
  gint64 next_publish = PUBLISH_INTERVAL / 4;
  gint64 next_save = G_MAXINT64;
  gint64 next_poll = 0;

  while (!self->over) {
    gboolean timed = duration > 0 && !self->ending_program;
    gint64 now;

    listen_until (self, MIN (next_poll, timed ? MIN (next_drain, duration) : next_drain));
    hw_symbolizer_apply (self->recording.symbolizer);
    now = hw_recording_now (&self->recording);
    /* The echo of a key does not wait for the next drain. */
    if (now >= self->next_output)
      pass_on_output (self);
    if (timed && now >= duration) {
      end (self, (Order){ HW_ORDER_END_PROGRAM });
      duration = 0;
    }
    end_if_due (self);
    note_children_if_due (self, now);
    if (now >= next_poll && !self->over)
      next_poll = hw_sources_poll (self->sources, get_info (self)->interval, now);
    if (now < next_drain || self->over)
      continue;

    /* Before draining, so that the frames that go into the file have had time to get names. */
    if (now >= next_publish) {
      get_info (self)->duration = now;
      publish (self, FALSE);
      share_processors (self, now);
      next_publish = now + PUBLISH_INTERVAL - DRAIN_INTERVAL / 2;
      /* A snapshot is old already. It must not wait as long again, or a crash would lose more than
       * a second. */
      if ((self->recording.options->modes & (HW_MODE_CPU | HW_MODE_WALL)) == 0)
        next_save = now + (PUBLISH_INTERVAL - DRAIN_INTERVAL) / 2;
    } else if (now >= next_save) {
      g_autoptr (HwProfile) snapshot = NULL;

      get_info (self)->duration = now;
      snapshot = hw_recorder_snapshot (self);
      save (self, snapshot);
      next_save = G_MAXINT64;
    }
    CALL_SOURCES (self, drain)
    hw_symbolizer_apply (self->recording.symbolizer);
    pass_on_news (self);
    next_drain = now + DRAIN_INTERVAL;
  }
}

/* The recording is whole even if this fails. */
static void
detach (HwRecorder *self)
{
  for (HwSource **source = self->sources; *source != NULL; source++) {
    GError *error = NULL;

    if ((*source)->class->detach != NULL && !(*source)->class->detach (*source, &error)) {
      hw_builder_add_message (self->recording.builder, HW_MESSAGE_WARNING,
                              get_info (self)->duration, "%s", error->message);
      self->listener->deregister_failed (self->data, error);
    }
  }
}

static void
release_program (HwRecorder *self)
{
  const HwOptions *options = self->recording.options;

  if (!self->runs_on || !options->capture_output || !hw_target_has_program (&options->target))
    g_clear_pointer (&self->launcher, hw_launcher_free);
  self->listener->released (self->data, g_steal_pointer (&self->launcher));
}

static void
wait_for_symbols (HwRecorder *self)
{
  HwSymbolizer *symbolizer = self->recording.symbolizer;
  gint64 next_publish = 0;

  while (!self->skip_symbols && !hw_symbolizer_wait (symbolizer, NAMING_STEP_US)) {
    gint64 now = hw_recording_now (&self->recording);

    if (now >= next_publish) {
      publish (self, TRUE);
      next_publish = now + PUBLISH_INTERVAL;
    }
    obey (self);
  }
}

static void
close_file (HwRecorder *self)
{
  GError **error = self->outcome.error == NULL ? &self->outcome.error : NULL;

  if (!self->recording.has_data)
    g_set_error_literal (error, HW_ERROR, HW_ERROR_UNSUPPORTED,
                         _ ("Nothing was recorded, so no file was written."));
  else if (self->write_error != NULL)
    g_propagate_error (error, g_steal_pointer (&self->write_error));
  else
    hw_writer_close (self->writer, error);
  self->outcome.backup = g_strdup (hw_writer_get_backup (self->writer));
  g_clear_pointer (&self->writer, hw_writer_free);
}

HwOutcome
hw_recorder_run (HwRecorder *self, const HwRecorderListener *listener, gpointer data)
{
  HwInfo *info = get_info (self);

  self->listener = listener;
  self->data = data;

  share_processors (self, 0);
  record (self);
  hw_symbolizer_set_processors (self->recording.symbolizer, G_MAXUINT);
  CALL_SOURCES (self, stop)
  hw_process_table_remove_all (self->recording.processes);
  hw_lineage_finish (self->recording.lineage,
                     hw_target_has_program (&self->recording.options->target) ? self->pid : 0,
                     self->status, hw_recording_now (&self->recording));
  hw_unnamed_runtime_warn (self->recording.builder, hw_recording_now (&self->recording));
  release_program (self);
  info->duration = hw_recording_now (&self->recording);
  if (info->end == HW_END_UNKNOWN && self->stop_deadline != 0)
    info->end = HW_END_STOPPED;
  pass_on_news (self);
  detach (self);

  wait_for_symbols (self);
  hw_function_names_qualify (self->recording.builder);
  info->complete = self->outcome.error == NULL;
  info->lacks_data |= self->recording.pauses->len > 0;
  info->left_children = self->outcome.left_children;
  publish (self, FALSE);
  close_file (self);
  hw_downloads_finish (self->recording.downloads);

  return self->outcome;
}
