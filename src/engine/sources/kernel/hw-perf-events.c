#include "engine/sources/kernel/hw-perf-events.h"

#include "engine/base/hw-compare.h"
#include "engine/sources/kernel/hw-perf-open.h"
#include "engine/sources/kernel/hw-python-watch.h"

#include <unistd.h>

#define PUMP_INTERVAL_US 2000
#define EAGER_INTERVAL_US 200
/* A record's time is read a moment before it can be seen in its ring. */
#define SETTLING_US 5000
#define MAX_WAITING ((gsize) 256 * 1024 * 1024)

typedef struct {
  guint64 time;
  gsize size;
  HwPythonSight *python; /* may be NULL */
  guint64 words[];       /* the record; a sample's stack is cut to the part that was filled */
} Copy;

struct _HwPerfEvents {
  HwPerfSet set;
  GThread *pump;
  HwPythonWatch *python; /* the pump's */
  int stopping;
  guint64 n_reported; /* as lost, by records in the rings */
  guint64 drained;    /* the horizon of the last drain */
  guint64 scratch[G_MAXUINT16 / sizeof (guint64) + 1];

  GMutex lock; /* guards the rest */
  GPtrArray *copies;
  gsize n_bytes;
  guint64 horizon; /* every record up to this time has been copied */
  guint64 n_lost;
};

/* A sample's words: header, ids, time, N, N frames, ABI, [registers], size, [stack, size used]. */
enum {
  WORD_IDS = 1,
  WORD_TIME,
  WORD_N_FRAMES,
  WORD_FRAMES
};

static gsize
find_stack_size (const guint64 *words)
{
  gsize abi = WORD_FRAMES + words[WORD_N_FRAMES];

  return abi + 1 + (words[abi] != PERF_SAMPLE_REGS_ABI_NONE ? HW_N_KERNEL_REGISTERS : 0);
}

static Copy *
copy_record (const guint64 *words)
{
  const struct perf_event_header *header = (const void *) words;
  gboolean is_sample = header->type == PERF_RECORD_SAMPLE;
  gsize stack = is_sample ? find_stack_size (words) : 0;
  gsize last = header->size / sizeof *words - 1;
  gsize used = is_sample && words[stack] > 0 ? words[last] : 0;
  gsize size = is_sample ? (stack + 1) * sizeof *words + used : header->size;
  Copy *copy = g_malloc (sizeof *copy + size);

  *copy = (Copy){ words[is_sample ? WORD_TIME : last], size, NULL };
  memcpy (copy->words, words, size);
  return copy;
}

static void
free_copy (gpointer data)
{
  g_clear_pointer (&((Copy *) data)->python, hw_python_sight_unref);
  g_free (data);
}

static gsize
weigh_copy (const Copy *copy)
{
  return copy->python != NULL ? 2 * copy->size + copy->python->stack->size : copy->size;
}

static void parse_sample (const Copy *copy, HwPerfSample *sample);

static void
look_for_python (HwPerfEvents *self, Copy *copy)
{
  const struct perf_event_header *header = (const void *) copy->words;
  gboolean is_sample = header->type == PERF_RECORD_SAMPLE;
  HwPerfSample sample;

  if (is_sample)
    parse_sample (copy, &sample);
  copy->python =
      hw_python_watch_read (self->python, copy->time, header, is_sample ? &sample : NULL);
}

static void
keep (HwPerfEvents *self, const guint64 *words)
{
  const struct perf_event_header *header = (const void *) words;

  g_mutex_lock (&self->lock);
  if (header->type == PERF_RECORD_LOST) {
    self->n_lost += words[2];
    self->n_reported += words[2];
  } else if (header->type == PERF_RECORD_SAMPLE && self->n_bytes > MAX_WAITING) {
    self->n_lost++;
  } else {
    Copy *copy = copy_record (words);

    g_mutex_unlock (&self->lock);
    look_for_python (self, copy);
    g_mutex_lock (&self->lock);
    self->n_bytes += weigh_copy (copy);
    g_ptr_array_add (self->copies, copy);
  }
  g_mutex_unlock (&self->lock);
}

static void
empty_ring (HwPerfEvents *self, const HwPerfRing *ring)
{
  const guint8 *bytes = (const guint8 *) ring->page + getpagesize ();
  guint64 head = __atomic_load_n (&ring->page->data_head, __ATOMIC_ACQUIRE);

  for (guint64 tail = ring->page->data_tail; tail < head;) {
    gsize offset = tail & (ring->size - 1);
    gconstpointer record = bytes + offset;
    gsize size = ((const struct perf_event_header *) record)->size;
    gsize first = ring->size - offset;

    if (size > first) {
      memcpy (self->scratch, record, first);
      memcpy ((guint8 *) self->scratch + first, bytes, size - first);
      record = self->scratch;
    }
    keep (self, record);
    tail += size;
    __atomic_store_n (&ring->page->data_tail, tail, __ATOMIC_RELEASE);
  }
}

static gpointer
pump (gpointer data)
{
  HwPerfEvents *self = data;

  for (gboolean last = FALSE; !last;) {
    gint64 start = g_get_monotonic_time ();

    last = g_atomic_int_get (&self->stopping);
    for (guint i = 0; i < self->set.rings->len; i++)
      empty_ring (self, &g_array_index (self->set.rings, HwPerfRing, i));

    g_mutex_lock (&self->lock);
    self->horizon = last ? G_MAXUINT64 : (guint64) (start - SETTLING_US) * 1000;
    g_mutex_unlock (&self->lock);
    if (!last)
      g_usleep (hw_python_watch_is_eager (self->python) ? EAGER_INTERVAL_US : PUMP_INTERVAL_US);
  }
  return NULL;
}

static void
stop_pump (HwPerfEvents *self)
{
  g_atomic_int_set (&self->stopping, TRUE);
  if (self->pump != NULL)
    g_thread_join (g_steal_pointer (&self->pump));
}

HwPerfEvents *
hw_perf_events_open (const HwPerfRequest *request, GError **error)
{
  HwPerfEvents *self = g_new0 (HwPerfEvents, 1);

  g_mutex_init (&self->lock);
  self->copies = g_ptr_array_new_with_free_func (free_copy);
  self->python = hw_python_watch_new (request->max_frames);
  if (!hw_perf_set_open (&self->set, request, error)) {
    hw_perf_events_free (self);
    return NULL;
  }
  self->pump = g_thread_new ("hw-perf-pump", pump, self);
  return self;
}

void
hw_perf_events_free (HwPerfEvents *self)
{
  stop_pump (self);
  hw_perf_set_clear (&self->set);
  g_ptr_array_unref (self->copies);
  hw_python_watch_free (self->python);
  g_mutex_clear (&self->lock);
  g_free (self);
}

gboolean
hw_perf_events_see_kernel (HwPerfEvents *self)
{
  return self->set.sees_kernel;
}

gboolean
hw_perf_events_are_cramped (HwPerfEvents *self)
{
  return self->set.cramped;
}

HwPerfCounts
hw_perf_events_count (HwPerfEvents *self)
{
  return hw_perf_set_count (&self->set);
}

guint64
hw_perf_events_get_horizon (HwPerfEvents *self)
{
  return self->drained;
}

static void
parse_sample (const Copy *copy, HwPerfSample *sample)
{
  const struct perf_event_header *header = (const void *) copy->words;
  guint64 n_frames = copy->words[WORD_N_FRAMES];
  const guint64 *abi = copy->words + WORD_FRAMES + n_frames;
  gsize stack = find_stack_size (copy->words);
  gsize used = copy->size - (stack + 1) * sizeof (guint64);
  guint32 ids[2];

  memcpy (ids, &copy->words[WORD_IDS], sizeof ids);
  *sample = (HwPerfSample){
    .pid = ids[0],
    .tid = ids[1],
    .in_kernel = (header->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL,
    .kernel_frames = copy->words + WORD_FRAMES,
  };
  while (sample->n_kernel_frames < n_frames &&
         sample->kernel_frames[sample->n_kernel_frames] != PERF_CONTEXT_USER)
    sample->n_kernel_frames++;
  if (*abi == PERF_SAMPLE_REGS_ABI_NONE)
    return;

  hw_stack_copy_set_registers (&sample->user, abi + 1, *abi == PERF_SAMPLE_REGS_ABI_32);
  sample->user.stack = (HwUnwindView){ sample->user.sp, sample->user.sp + used,
                                       (const guint8 *) (copy->words + stack + 1) };
  /* The marker and the interrupted instruction come before the return addresses. */
  if (n_frames > sample->n_kernel_frames + 2) {
    sample->user.chain = sample->kernel_frames + sample->n_kernel_frames + 2;
    sample->user.chain_length = n_frames - sample->n_kernel_frames - 2;
  }
  if (copy->python != NULL) {
    sample->user.python = copy->python->stack;
    sample->user.later = copy->python->later;
  }
}

static int
compare_times (gconstpointer first, gconstpointer second)
{
  return HW_COMPARE ((*(Copy *const *) first)->time, (*(Copy *const *) second)->time);
}

guint64
hw_perf_events_drain (HwPerfEvents *self, gboolean last, HwPerfHandler handler, gpointer data)
{
  g_autoptr (GPtrArray) all = NULL;
  g_autoptr (GPtrArray) ready = g_ptr_array_new_with_free_func (free_copy);
  guint64 n_lost;

  if (last) {
    hw_perf_set_disable (&self->set);
    stop_pump (self);
    /* A ring tells of a loss only along with its next record, and there may have been none. */
    self->n_lost +=
        MAX (hw_perf_set_count (&self->set).n_lost, self->n_reported) - self->n_reported;
  }

  g_mutex_lock (&self->lock);
  all = self->copies;
  g_ptr_array_set_free_func (all, NULL);
  self->copies = g_ptr_array_new_with_free_func (free_copy);
  for (guint i = 0; i < all->len; i++) {
    Copy *copy = all->pdata[i];

    g_ptr_array_add (copy->time <= self->horizon ? ready : self->copies, copy);
    self->n_bytes -= copy->time <= self->horizon ? weigh_copy (copy) : 0;
  }
  self->drained = self->horizon;
  n_lost = self->n_lost;
  self->n_lost = 0;
  g_mutex_unlock (&self->lock);

  g_ptr_array_sort (ready, compare_times);
  for (guint i = 0; i < ready->len; i++) {
    const Copy *copy = ready->pdata[i];
    const struct perf_event_header *header = (const void *) copy->words;
    HwPerfSample sample;

    if (header->type == PERF_RECORD_SAMPLE)
      parse_sample (copy, &sample);
    handler (data, copy->time, header, header->type == PERF_RECORD_SAMPLE ? &sample : NULL);
  }
  return n_lost;
}
