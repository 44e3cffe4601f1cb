/* The part that turns an agent's allocation sites into samples, the live heap into readings, and at
 * the end the heap at its peak into rows. */

#include "config.h"

#include "engine/sources/agent/hw-agent-part.h"
#include "wire/hw-alloc-area.h"

#include <glib/gi18n.h>

/* Only the pages in use take memory. */
#define DEFAULT_AREA_MIB 256
/* Above this a figure, or the sum of all its changes, is damage. */
#define MAX_FIGURE (G_GUINT64_CONSTANT (1) << 60)

/* The stack of an object that the runtime made with no managed code running. */
#define NAME_RUNTIME "[runtime]"

#define LOAD(place) __atomic_load_n (&(place), __ATOMIC_ACQUIRE)

typedef enum {
  METRIC_BYTES,
  METRIC_ALLOCATIONS,
  METRIC_LEAKED,
  METRIC_PEAK,
  METRIC_TEMPORARY,
  METRIC_MAPPED,
  METRIC_LEFT_MAPPED,
  N_METRICS
} Metric;

/* Sets of them, with a bit each. */
#define AT_THE_END (1u << METRIC_PEAK)
#define IN_SNAPSHOTS (~AT_THE_END)

static const struct {
  const char *name;
  HwUnit unit;
} metrics[N_METRICS] = {
  { "bytes", HW_UNIT_BYTES },       { "allocations", HW_UNIT_COUNT }, { "leaked", HW_UNIT_BYTES },
  { "peak", HW_UNIT_BYTES },        { "temporary", HW_UNIT_COUNT },   { "mmap", HW_UNIT_BYTES },
  { "mmap-leaked", HW_UNIT_BYTES },
};

typedef struct {
  guint32 stack;
  guint32 thread;
  HwString type;
  guint16 kind; /* HwSiteKind */
  guint16 size;
  gint64 reported[N_METRICS];
} Site;

/* What the agent had written at one moment. */
typedef struct {
  guint32 n_sites;
  guint64 log_head;
  guint64 data_head;
} Mark;

typedef struct {
  HwAgentContext *agent;
  HwRecording *recording;
  HwAllocArea area;
  guint32 metrics[N_METRICS];
  guint32 flags;

  GArray *stacks; /* for each node, or 0 until a site needs it; as the row plus one */
  GArray *path;
  GArray *sites;
  Mark mark;
  gint64 last_snapshot;
  guint64 changes[N_METRICS]; /* the sum of the absolute weights so far */

  gint64 heap; /* our share of the recording's */
  guint64 peak;
  gint64 peak_time;
} AllocReader;

static void
configure (HwSettings *settings, const HwOptions *options)
{
  if ((options->modes & HW_MODE_ALLOC) != 0)
    settings->alloc_size = (options->buffer_mib > 0 ? options->buffer_mib : DEFAULT_AREA_MIB) << 20;
  settings->alloc_interval = options->alloc_interval;
}

/* The live bytes of all the processes that are running. */
static gint64 *
get_total_heap (HwRecording *recording)
{
  if (g_datalist_get_data (&recording->shared, "heap") == NULL)
    g_datalist_set_data_full (&recording->shared, "heap", g_new0 (gint64, 1), g_free);
  return g_datalist_get_data (&recording->shared, "heap");
}

static gpointer
create (HwAgentContext *agent)
{
  const HwSettings *settings = &agent->memory.settings;
  HwBuilder *builder = agent->recording->builder;
  AllocReader *self;

  if (settings->alloc_size == 0)
    return NULL;

  self = g_new0 (AllocReader, 1);
  self->agent = agent;
  self->recording = agent->recording;
  self->area = hw_alloc_area_divide (hw_shared_get_alloc_area (agent->memory.shared, settings),
                                     settings->alloc_size);
  for (Metric i = 0; i < N_METRICS; i++)
    self->metrics[i] = hw_builder_intern_metric (builder, metrics[i].name, metrics[i].unit);
  self->stacks = g_array_new (FALSE, TRUE, sizeof (guint32));
  self->path = g_array_new (FALSE, FALSE, sizeof (guint32));
  self->sites = g_array_new (FALSE, TRUE, sizeof (Site));
  self->last_snapshot = hw_recording_now (self->recording);

  hw_builder_get_info (builder)->is_estimate |= settings->alloc_interval > 0;
  if (settings->alloc_interval > 0)
    hw_recording_say (
        self->recording, HW_MESSAGE_WARNING,
        _ ("The figures for allocations are estimates, from one sample in about every %u bytes allocated."),
        settings->alloc_interval);
  return self;
}

static void
free_reader (gpointer data)
{
  AllocReader *self = data;

  g_array_unref (self->stacks);
  g_array_unref (self->path);
  g_array_unref (self->sites);
  g_free (self);
}

static gboolean
is_node (guint32 node)
{
  return node != HW_ALLOC_ROOT && node < HW_ALLOC_OVERFLOW;
}

static guint32
intern_root (AllocReader *self, guint32 root)
{
  if (root == HW_ALLOC_ROOT)
    return HW_NONE;
  if (root == HW_ALLOC_TRUNCATED)
    return hw_builder_intern_marker (self->recording->builder, HW_NAME_TRUNCATED);

  hw_recording_say (
      self->recording, HW_MESSAGE_WARNING,
      _ ("“%s” allocated from more stacks than its buffer holds. The totals are right, but the later stacks are under %s. Use a larger buffer or a smaller depth."),
      self->agent->name, HW_NAME_BUFFER_FULL);
  return hw_builder_intern_marker (self->recording->builder, HW_NAME_BUFFER_FULL);
}

/* Returns HW_NONE if the nodes make no sense. */
static guint32
intern_stack (AllocReader *self, guint32 node, gint64 time)
{
  guint32 *stacks = (guint32 *) self->stacks->data;
  guint32 limit = self->stacks->len;
  guint32 stack;

  g_array_set_size (self->path, 0);
  for (; is_node (node); node = LOAD (self->area.nodes[node].parent)) {
    if (node >= limit)
      return HW_NONE;
    if (stacks[node] != 0)
      break;
    g_array_append_val (self->path, node);
    limit = node;
  }

  stack = is_node (node) ? stacks[node] - 1 : intern_root (self, node);
  for (guint i = self->path->len; i > 0; i--) {
    guint32 next = g_array_index (self->path, guint32, i - 1);
    guint32 frame =
        hw_agent_context_intern_frame (self->agent, LOAD (self->area.nodes[next].word), time);

    stack = hw_builder_intern_stack (self->recording->builder, stack, frame);
    stacks[next] = stack + 1;
  }
  return stack;
}

static gboolean
is_left_out (AllocReader *self, HwSiteKind kind)
{
  return kind != HW_SITE_OBJECTS && (self->flags & HW_ALLOC_MANAGED) != 0;
}

static gboolean
adopt_sites (AllocReader *self, guint32 n_sites, gint64 time)
{
  guint32 n_nodes = LOAD (self->area.header->n_nodes);

  if (n_sites > self->area.max_sites || n_nodes > self->area.max_nodes)
    return FALSE;
  g_array_set_size (self->stacks, MAX (self->stacks->len, n_nodes + 1));

  while (self->sites->len < n_sites) {
    HwAllocSite shared = self->area.sites[self->sites->len + 1];
    Site site = { .kind = shared.kind, .size = shared.size, .stack = HW_NONE };

    if (site.kind >= HW_N_SITE_KINDS)
      return FALSE;
    if (!is_left_out (self, site.kind)) {
      site.stack = shared.node == HW_ALLOC_ROOT
                       ? hw_builder_intern_marker (self->recording->builder, NAME_RUNTIME)
                       : intern_stack (self, shared.node, time);
      if (site.stack == HW_NONE || shared.tid == 0)
        return FALSE;
      site.thread = hw_thread_table_get_row (self->agent->process->threads, shared.tid);
    }
    if (site.kind == HW_SITE_OBJECTS) {
      hw_builder_use_types (self->recording->builder);
      site.type = hw_managed_names_intern_type (hw_jit_code_get_names (self->agent->process->jit),
                                                shared.type);
    }
    g_array_append_val (self->sites, site);
  }
  return TRUE;
}

/* A site is taken over only once the rings have been read as far as they had got when it was seen,
 * since its modules, methods and thread are announced there. */
static gboolean
follow_sites (AllocReader *self, gint64 time, gboolean last)
{
  const HwAgentMemory *memory = &self->agent->memory;
  guint32 n_sites = LOAD (self->area.header->n_sites);
  guint32 n_ready = last ? n_sites : self->mark.n_sites;

  if (!last &&
      (memory->log.position < self->mark.log_head || memory->data.position < self->mark.data_head))
    return TRUE;

  self->mark = (Mark){ n_sites, hw_ring_get_head (&memory->log), hw_ring_get_head (&memory->data) };
  return adopt_sites (self, n_ready, time);
}

/* Adds a row that brings the site's figures in @set up to @figures. */
static gboolean
report (AllocReader *self, Site *site, gint64 time, const guint64 *figures, guint set)
{
  gint64 weights[HW_MAX_METRICS];
  gboolean changed = FALSE;

  for (Metric metric = 0; metric < N_METRICS; metric++) {
    guint64 reported = site->reported[metric];

    if ((set & 1u << metric) == 0)
      continue;
    if (figures[metric] > MAX_FIGURE)
      return FALSE;
    self->changes[metric] += MAX (figures[metric], reported) - MIN (figures[metric], reported);
    if (self->changes[metric] > MAX_FIGURE)
      return FALSE;
    changed |= figures[metric] != reported;
  }
  if (!changed)
    return TRUE;

  memset (weights, 0, sizeof weights);
  for (Metric metric = 0; metric < N_METRICS; metric++) {
    if ((set & 1u << metric) == 0)
      continue;
    weights[self->metrics[metric]] = (gint64) figures[metric] - site->reported[metric];
    site->reported[metric] = (gint64) figures[metric];
  }
  hw_builder_add_sample (self->recording->builder, time, site->thread, site->stack, site->type,
                         weights);
  hw_builder_set_size (self->recording->builder, site->size);
  return TRUE;
}

static void
read_figures (AllocReader *self, const HwAllocSite *shared, HwSiteKind kind, guint64 *figures)
{
  if (kind == HW_SITE_MAPPINGS) {
    figures[METRIC_MAPPED] = LOAD (shared->bytes);
    figures[METRIC_LEFT_MAPPED] = LOAD (shared->live);
    return;
  }
  figures[METRIC_TEMPORARY] = LOAD (shared->temporary);
  figures[METRIC_LEAKED] = LOAD (shared->live);
  figures[METRIC_BYTES] = LOAD (shared->bytes);
  figures[METRIC_ALLOCATIONS] = LOAD (shared->count);
  figures[METRIC_PEAK] = hw_alloc_site_get_live_at (shared, self->peak);
}

/* If a runtime turns up after a snapshot, what was reported of malloc() is taken back. */
static gboolean
take_snapshot (AllocReader *self, gint64 time, guint set)
{
  for (guint i = 0; i < self->sites->len; i++) {
    Site *site = &g_array_index (self->sites, Site, i);
    guint64 figures[N_METRICS] = { 0 };

    if (site->stack == HW_NONE)
      continue;
    if (!is_left_out (self, site->kind))
      read_figures (self, &self->area.sites[i + 1], site->kind, figures);
    if (!report (self, site, time, figures, set))
      return FALSE;
  }
  return TRUE;
}

static void
set_heap (AllocReader *self, guint64 heap)
{
  HwRecording *recording = self->recording;

  /* One process's damage must not overflow the sum. */
  if ((gint64) heap == self->heap || heap > MAX_FIGURE >> 10)
    return;

  *get_total_heap (recording) += (gint64) heap - self->heap;
  self->heap = (gint64) heap;
  hw_builder_add (recording->builder, HW_TABLE_READINGS,
                  &(HwReading){ .time = hw_recording_now (recording),
                                .value = *get_total_heap (recording),
                                .counter = HW_COUNTER_HEAP });
}

/* A reading is the highest since the last one, so that no spike falls between two. */
static void
follow_heap (AllocReader *self, gint64 time, gboolean last)
{
  HwAllocHeader *header = self->area.header;
  guint64 recent_peak = __atomic_exchange_n (&header->recent_peak, 0, __ATOMIC_RELAXED);
  guint64 live = hw_alloc_header_get_live (header);
  guint64 peak = LOAD (header->peak);

  if (is_left_out (self, HW_SITE_BLOCKS))
    recent_peak = live = 0;
  if (peak != self->peak) {
    self->peak = peak;
    self->peak_time = time;
  }

  set_heap (self, MAX (live, recent_peak));
  if (last) {
    set_heap (self, live);
    *get_total_heap (self->recording) -= self->heap;
    self->heap = 0;
  }
}

static void
follow_flags (AllocReader *self)
{
  guint32 fresh = LOAD (self->area.header->flags) & ~self->flags;
  const char *name = self->agent->name;

  self->flags |= fresh;
  if ((fresh & HW_ALLOC_MANAGED) != 0)
    hw_builder_use_types (self->recording->builder);
  if ((fresh & HW_ALLOC_SAMPLED) != 0) {
    hw_builder_get_info (self->recording->builder)->is_estimate = TRUE;
    hw_recording_say (
        self->recording, HW_MESSAGE_WARNING, "%s",
        _ ("The figures for allocations are estimates: a .NET process that is already running reports about one object in every 100 KB. To count them all, have Hotwick start the program."));
  } else if ((fresh & HW_ALLOC_MANAGED) != 0) {
    hw_recording_say (
        self->recording, HW_MESSAGE_INFO,
        _ ("“%s” runs managed code, so its objects are counted and its calls to malloc() are not."),
        name);
  }
  if ((fresh & (HW_ALLOC_OWN_ALLOCATOR | HW_ALLOC_NO_MEMORY)) != 0)
    hw_builder_get_info (self->recording->builder)->lacks_data = TRUE;
  if ((fresh & HW_ALLOC_OWN_ALLOCATOR) != 0)
    hw_recording_say (
        self->recording, HW_MESSAGE_WARNING,
        _ ("“%s” has an allocator linked into it, whose allocations Hotwick cannot see. Link the allocator as a shared library, or build the program without it."),
        name);
  if ((fresh & HW_ALLOC_NO_MEMORY) != 0)
    hw_recording_say (
        self->recording, HW_MESSAGE_WARNING,
        _ ("“%s” had no memory to spare for following its blocks, so its leaks and peak are too low. Raise “ulimit -v”, or sample by bytes."),
        name);
}

static void
drain (gpointer data, gboolean last)
{
  AllocReader *self = data;
  gint64 interval = self->recording->options->snapshot_interval_ms * HW_MILLISECOND;
  gint64 time = hw_recording_now (self->recording);
  guint64 exit_time = LOAD (self->agent->memory.shared->exit_time);
  gboolean is_due = last || time - self->last_snapshot >= interval;
  gboolean is_sound;

  if (LOAD (self->area.header->flags) > HW_ALLOC_ALL_FLAGS) {
    self->agent->memory.damaged = TRUE;
    return;
  }
  if (exit_time != 0)
    time = hw_recording_convert_time (self->recording, exit_time);

  follow_flags (self);
  follow_heap (self, time, last);
  is_sound = follow_sites (self, time, last) &&
             (!is_due || take_snapshot (self, time, IN_SNAPSHOTS)) &&
             (!last || take_snapshot (self, self->peak_time, AT_THE_END));

  if (is_due)
    self->last_snapshot = hw_recording_now (self->recording);
  if (!is_sound)
    self->agent->memory.damaged = TRUE;
}

const HwAgentPart hw_alloc_part = {
  .configure = configure, .create = create, .drain = drain, .free = free_reader
};
