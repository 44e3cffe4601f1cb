/* Keeps the scheduler out of step with the tick while the target competes for processors.
 *
 * Linux ends a thread's turn when it next looks at it: at a tick, or when the thread reads its own
 * CPU clock. So on a busy processor, a thread that keeps reading that clock starts each turn just
 * after a tick and loses it before the next, and the timer never sees it. A thread of ours that
 * wakes there at random makes the scheduler look at other times too. */

#include "engine/base/hw-host.h"
#include "engine/linux/hw-clock.h"
#include "engine/recording/hw-source.h"

#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#define LINGER_US (G_USEC_PER_SEC / 2)

typedef struct _DitherSource DitherSource;

typedef struct {
  DitherSource *source;
  GThread *thread;
  int processor;
  gint64 until; /* it is wanted until this monotonic time; under the lock */
} Waker;

struct _DitherSource {
  HwSource source;
  GHashTable *pids;
  int load_fd;
  gint64 n_runnable; /* at the reading before */

  /* ThreadSanitizer cannot see GLib's locks. */
  pthread_mutex_t lock;
  pthread_cond_t wanted;
  gboolean stopping;
  Waker wakers[CPU_SETSIZE];
};

static gboolean
wait_until_wanted (Waker *waker)
{
  DitherSource *self = waker->source;
  gboolean stopping;

  pthread_mutex_lock (&self->lock);
  while (!self->stopping && g_get_monotonic_time () > waker->until)
    pthread_cond_wait (&self->wanted, &self->lock);
  stopping = self->stopping;
  pthread_mutex_unlock (&self->lock);
  return !stopping;
}

static gpointer
run_waker (gpointer data)
{
  Waker *waker = data;
  g_autoptr (GRand) dice = g_rand_new ();
  gint32 tick_us = (gint32) (hw_clock_get_tick () / 1000);
  cpu_set_t processors;

  CPU_ZERO (&processors);
  CPU_SET (waker->processor, &processors);
  if (sched_setaffinity (0, sizeof processors, &processors) != 0)
    return NULL;

  while (wait_until_wanted (waker))
    g_usleep (g_rand_int_range (dice, tick_us / 4, tick_us * 3 / 4));
  return NULL;
}

static void
want_wakers (DitherSource *self, const cpu_set_t *processors)
{
  pthread_mutex_lock (&self->lock);
  for (int i = 0; i < CPU_SETSIZE; i++) {
    Waker *waker = &self->wakers[i];

    if (!CPU_ISSET (i, processors))
      continue;
    waker->until = g_get_monotonic_time () + LINGER_US;
    if (waker->source == NULL) {
      waker->source = self;
      waker->processor = i;
      waker->thread = g_thread_try_new ("dither", run_waker, waker, NULL);
    }
  }
  pthread_cond_broadcast (&self->wanted);
  pthread_mutex_unlock (&self->lock);
}

/* On the whole machine, apart from the caller. */
static gint64
count_runnable (DitherSource *self)
{
  char text[128] = "";
  const char *slash =
      pread (self->load_fd, text, sizeof text - 1, 0) > 0 ? strchr (text, '/') : NULL;
  const char *start = slash != NULL ? g_strrstr_len (text, slash - text, " ") : NULL;

  return start != NULL ? g_ascii_strtoll (start, NULL, 10) - 1 : 0;
}

static void
drain (HwSource *source)
{
  DitherSource *self = (DitherSource *) source;
  gint64 n_now = count_runnable (self);
  gint64 n_runnable = MIN (n_now, self->n_runnable); /* a moment's crowd does no harm */
  cpu_set_t crowded, allowed;
  GHashTableIter iter;
  gpointer pid;

  self->n_runnable = n_now;
  CPU_ZERO (&crowded);
  g_hash_table_iter_init (&iter, self->pids);
  while (n_runnable > 1 && g_hash_table_iter_next (&iter, &pid, NULL)) {
    if (sched_getaffinity (hw_host_is_outside () ? 0 : GPOINTER_TO_INT (pid), sizeof allowed,
                           &allowed) == 0 &&
        CPU_COUNT (&allowed) < n_runnable)
      CPU_OR (&crowded, &crowded, &allowed);
  }
  if (CPU_COUNT (&crowded) > 0)
    want_wakers (self, &crowded);
}

static void
receive (HwSource *source, HwDelivery *delivery)
{
  DitherSource *self = (DitherSource *) source;
  const HwControl *control = &delivery->packet.control;
  gboolean has_timer = control->type == HW_CONTROL_PROCESS ||
                       (control->type == HW_CONTROL_STARTED && control->start.tracer != 0);

  if (control->type == HW_CONTROL_PROCESS_ENDED) {
    g_hash_table_remove (self->pids, GUINT_TO_POINTER (control->pid));
  } else if (has_timer && source->recording->cpu_metric != HW_NONE) {
    g_hash_table_add (self->pids, GUINT_TO_POINTER (control->pid));
    if (self->n_runnable == G_MAXINT64)
      drain (source);
  }
}

static void
stop (HwSource *source)
{
  DitherSource *self = (DitherSource *) source;

  pthread_mutex_lock (&self->lock);
  self->stopping = TRUE;
  pthread_cond_broadcast (&self->wanted);
  pthread_mutex_unlock (&self->lock);
  for (int i = 0; i < CPU_SETSIZE; i++)
    g_clear_pointer (&self->wakers[i].thread, g_thread_join);
}

static void
free_source (HwSource *source)
{
  DitherSource *self = (DitherSource *) source;

  stop (source);
  if (self->load_fd >= 0)
    close (self->load_fd);
  g_hash_table_unref (self->pids);
  pthread_mutex_destroy (&self->lock);
  pthread_cond_destroy (&self->wanted);
  g_free (self);
}

HwSourceNew hw_dither_source_new;

HwSource *
hw_dither_source_new (HwRecording *recording)
{
  static const HwSourceClass class = {
    .receive = receive,
    .drain = drain,
    .stop = stop,
    .free = free_source,
  };
  DitherSource *self = g_new0 (DitherSource, 1);

  self->source = (HwSource){ &class, recording };
  self->n_runnable = G_MAXINT64;
  self->pids = g_hash_table_new (NULL, NULL);
  self->load_fd = open ("/proc/loadavg", O_RDONLY | O_CLOEXEC);
  pthread_mutex_init (&self->lock, NULL);
  pthread_cond_init (&self->wanted, NULL);
  return &self->source;
}
