#include "engine/session/hw-started-program.h"

#include "engine/session/hw-launcher.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <sys/ioctl.h>
#include <termios.h>

#define PACKETS_AT_ONCE 256

enum {
  OUTPUT_UPDATED,
  EXITED,
  N_SIGNALS
};

struct _HwStartedProgram {
  GObject parent_instance;

  GMainContext *context;
  HwConsole *console;
  HwLauncher *launcher; /* while it runs on */
  GSource *listening;

  int terminal; /* only the supervisor reads from it */
  GString *unsent;
  GSource *sending;
};

G_DEFINE_FINAL_TYPE (HwStartedProgram, hw_started_program, G_TYPE_OBJECT)

static guint signals[N_SIGNALS];

/* The result belongs to the context, until it is destroyed. */
static GSource *
watch (HwStartedProgram *self, int fd, GIOCondition condition, GUnixFDSourceFunc callback)
{
  GSource *source = g_unix_fd_source_new (fd, condition);

  /* A flood must not keep a window from drawing. */
  g_source_set_priority (source, G_PRIORITY_DEFAULT_IDLE);
  g_source_set_callback (source, G_SOURCE_FUNC (callback), self, NULL);
  g_source_attach (source, self->context);
  g_source_unref (source);
  return source;
}

static void
let_go (HwStartedProgram *self)
{
  g_clear_pointer (&self->sending, g_source_destroy);
  g_clear_pointer (&self->listening, g_source_destroy);
  g_clear_pointer (&self->launcher, hw_launcher_free);
  if (self->terminal >= 0)
    close (g_steal_fd (&self->terminal));
}

static gboolean
listen_to_supervisor (int fd, GIOCondition condition, gpointer data)
{
  g_autoptr (HwStartedProgram) self = g_object_ref (data);
  gboolean exited = FALSE;
  HwDelivery *delivery;

  for (int i = 0; i < PACKETS_AT_ONCE && (delivery = hw_launcher_receive (self->launcher)) != NULL;
       i++) {
    const HwControl *control = &delivery->packet.control;

    if (control->type == HW_CONTROL_OUTPUT)
      hw_console_append (self->console, delivery->packet.text, delivery->text_length,
                         control->number);
    exited |= control->type == HW_CONTROL_ALL_EXITED;
  }

  hw_started_program_announce_output (self);
  if (exited || hw_launcher_is_gone (self->launcher)) {
    let_go (self);
    g_signal_emit (self, signals[EXITED], 0);
  }
  return G_SOURCE_CONTINUE;
}

static gboolean
send_input (int fd, GIOCondition condition, gpointer data)
{
  HwStartedProgram *self = data;
  gssize sent = write (fd, self->unsent->str, self->unsent->len);

  if (sent >= 0)
    g_string_erase (self->unsent, 0, sent);
  else if (errno != EAGAIN)
    g_string_truncate (self->unsent, 0);

  if (self->unsent->len == 0)
    g_clear_pointer (&self->sending, g_source_destroy);
  else if (self->sending == NULL)
    self->sending = watch (self, fd, G_IO_OUT, send_input);
  return G_SOURCE_CONTINUE;
}

static void
finalize (GObject *object)
{
  HwStartedProgram *self = HW_STARTED_PROGRAM (object);

  let_go (self);
  g_string_free (self->unsent, TRUE);
  hw_console_free (self->console);
  g_main_context_unref (self->context);
  G_OBJECT_CLASS (hw_started_program_parent_class)->finalize (object);
}

static void
hw_started_program_class_init (HwStartedProgramClass *klass)
{
  static const char *const names[N_SIGNALS] = { "output-updated", "exited" };

  G_OBJECT_CLASS (klass)->finalize = finalize;
  for (guint i = 0; i < N_SIGNALS; i++)
    signals[i] = g_signal_new (names[i], HW_TYPE_STARTED_PROGRAM, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                               NULL, G_TYPE_NONE, 0);
}

static void
hw_started_program_init (HwStartedProgram *self)
{
  self->context = g_main_context_ref_thread_default ();
  self->console = hw_console_new ();
  self->terminal = -1;
  self->unsent = g_string_new (NULL);
}

HwStartedProgram *
hw_started_program_new (void)
{
  return g_object_new (HW_TYPE_STARTED_PROGRAM, NULL);
}

void
hw_started_program_set_terminal (HwStartedProgram *self, int terminal)
{
  self->terminal = terminal;
}

void
hw_started_program_announce_output (HwStartedProgram *self)
{
  g_signal_emit (self, signals[OUTPUT_UPDATED], 0);
}

void
hw_started_program_take_over (HwStartedProgram *self, HwLauncher *launcher)
{
  self->launcher = launcher;
  if (launcher != NULL)
    self->listening = watch (self, hw_launcher_get_fd (launcher), G_IO_IN, listen_to_supervisor);
  else
    let_go (self);
}

HwConsole *
hw_started_program_get_console (HwStartedProgram *self)
{
  return self->console;
}

gboolean
hw_started_program_runs_on (HwStartedProgram *self)
{
  return self->launcher != NULL;
}

void
hw_started_program_end (HwStartedProgram *self)
{
  if (self->launcher != NULL)
    hw_launcher_send (self->launcher, HW_CONTROL_END_PROGRAM, 0);
}

gboolean
hw_started_program_takes_input (HwStartedProgram *self)
{
  return self->terminal >= 0;
}

void
hw_started_program_write (HwStartedProgram *self, const char *bytes, gsize length)
{
  if (self->terminal < 0)
    return;
  g_string_append_len (self->unsent, bytes, (gssize) length);
  send_input (self->terminal, G_IO_OUT, self);
}

void
hw_started_program_resize (HwStartedProgram *self, guint rows, guint columns)
{
  if (self->terminal >= 0)
    ioctl (self->terminal, TIOCSWINSZ, &(struct winsize){ .ws_row = rows, .ws_col = columns });
}

/* Readers of a terminal take turns, so an empty read is refused just while another is waiting. */
gboolean
hw_started_program_wants_input (HwStartedProgram *self)
{
  struct termios modes;
  gboolean waiting;
  char nothing;
  int peer;

  if (self->terminal < 0 || tcgetattr (self->terminal, &modes) != 0)
    return FALSE;
  if ((modes.c_lflag & ICANON) == 0)
    return TRUE;

  peer = ioctl (self->terminal, TIOCGPTPEER, O_RDONLY | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
  if (peer < 0)
    return FALSE;
  waiting = read (peer, &nothing, 0) < 0 && errno == EAGAIN;
  close (peer);
  return waiting;
}
