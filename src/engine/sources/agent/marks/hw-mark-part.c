/* The part that reads the marks and counters that a program sends to Sysprof's collector. They come
 * in rings of their own, so nothing that is wrong with one costs a sample. */

#include "config.h"

#include "engine/sources/agent/hw-agent-part.h"
#include "engine/sources/agent/marks/hw-mark-ring-reader.h"
#include "engine/sources/agent/marks/hw-mark-rows.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <unistd.h>

/* In one process at one time. */
#define MAX_RINGS 4096

typedef struct {
  int connection; /* -1 once the ring has come through it */
  HwMarkRingReader reader;
  HwMarkSender sender;
} Ring;

typedef struct {
  HwAgentContext *agent;
  GPtrArray *rings;
  HwMarkRows *rows; /* these two are NULL until there is a ring */
  guint8 *scratch;
  guint64 n_lost;
  guint n_refused;
  gboolean has_damage;
} Marks;

static void
free_ring (gpointer data)
{
  Ring *ring = data;

  if (ring->connection >= 0)
    close (ring->connection);
  hw_mark_ring_reader_unmap (&ring->reader);
  hw_mark_sender_clear (&ring->sender);
  g_free (ring);
}

static gpointer
create (HwAgentContext *agent)
{
  Marks *self;

  if ((agent->recording->options->events & HW_EVENTS_MARKS) == 0)
    return NULL;

  self = g_new0 (Marks, 1);
  self->agent = agent;
  self->rings = g_ptr_array_new_with_free_func (free_ring);
  return self;
}

static void
free_part (gpointer part)
{
  Marks *self = part;

  g_ptr_array_unref (self->rings);
  g_clear_pointer (&self->rows, hw_mark_rows_free);
  g_free (self->scratch);
  g_free (self);
}

/* The agent may have connected, and yet to send. If it fails to, it says so itself. */
static void
fetch_ring (Marks *self, Ring *ring)
{
  int fds[HW_SOCKET_MAX_FDS];
  ssize_t size = hw_socket_receive (ring->connection, &ring->sender.tid, sizeof ring->sender.tid,
                                    fds, MSG_DONTWAIT);

  if (size < 0 && errno == EAGAIN)
    return;
  if (size != sizeof ring->sender.tid || !hw_mark_ring_reader_map (&ring->reader, fds[0])) {
    ring->reader.has_ended = TRUE;
    self->n_refused += size != 0;
  }
  hw_socket_close_fds (fds);
  close (g_steal_fd (&ring->connection));
}

static void
receive (gpointer part, HwDelivery *delivery)
{
  Marks *self = part;
  Ring *ring;

  if (delivery->packet.control.type != HW_CONTROL_MARK_RING)
    return;
  if (delivery->fds[0] < 0 || self->rings->len == MAX_RINGS) {
    self->n_refused++;
    return;
  }

  if (self->rows == NULL) {
    self->rows = hw_mark_rows_new (self->agent->recording, self->agent->process->threads);
    self->scratch = g_malloc (HW_MARK_SCRATCH_SIZE);
  }
  ring = g_new0 (Ring, 1);
  ring->connection = g_steal_fd (&delivery->fds[0]);
  ring->sender = (HwMarkSender){ self->rows, .thread = HW_NONE };
  g_ptr_array_add (self->rings, ring);
  fetch_ring (self, ring);
}

static void
report (const Marks *self)
{
  HwRecording *recording = self->agent->recording;
  const char *name = self->agent->name;
  guint64 n_left_out = self->rows != NULL ? hw_mark_rows_count_left_out (self->rows) : 0;

  if (self->n_lost > 0)
    hw_recording_say (
        recording, HW_MESSAGE_WARNING,
        _ ("Marks of “%s” were lost because they came faster than they could be read: %lu in all. Use a larger buffer, or send fewer."),
        name, (gulong) self->n_lost);
  if (n_left_out > 0)
    hw_recording_say (
        recording, HW_MESSAGE_WARNING,
        _ ("Marks and readings of “%s” were left out: %lu in all. A recording keeps its first million frames, other marks and readings, and only those of counters that the process has defined."),
        name, (gulong) n_left_out);
  if (self->n_refused > 0)
    hw_recording_say (
        recording, HW_MESSAGE_WARNING,
        _ ("The marks of some threads of “%s” are missing, because Hotwick could not take their buffers: %u in all."),
        name, self->n_refused);
  if (self->has_damage)
    hw_recording_say (
        recording, HW_MESSAGE_WARNING,
        _ ("“%s” overwrote a thread’s buffer of marks, so that thread’s later marks are missing. Look for a wild pointer."),
        name);
}

static void
drain (gpointer part, gboolean last)
{
  Marks *self = part;

  for (guint i = 0; i < self->rings->len;) {
    Ring *ring = self->rings->pdata[i];

    if (ring->connection >= 0)
      fetch_ring (self, ring);
    if (ring->reader.header != NULL)
      hw_mark_ring_reader_drain (&ring->reader, self->scratch, hw_mark_sender_read, &ring->sender);
    self->n_lost += ring->reader.n_lost;
    ring->reader.n_lost = 0;
    self->has_damage |= ring->reader.is_damaged;
    if (ring->reader.has_ended || ring->reader.is_damaged)
      g_ptr_array_remove_index (self->rings, i);
    else
      i++;
  }
  if (self->rows != NULL)
    hw_mark_rows_flush (self->rows);
  if (last)
    report (self);
}

const HwAgentPart hw_mark_part = {
  .create = create,
  .receive = receive,
  .drain = drain,
  .free = free_part,
};
