/* The part that takes snapshots from a process's call trees: a row for each node whose
 * count or time has changed. */

#include "config.h"

#include "engine/runtimes/hw-runtime.h"
#include "engine/sources/agent/calls/hw-calls.h"
#include "engine/sources/agent/calls/hw-coverage.h"
#include "engine/sources/agent/calls/hw-line-counts.h"
#include "engine/sources/agent/hw-agent-part.h"
#include "wire/hw-call-nodes.h"
#include "wire/hw-managed-records.h"

#include <glib/gi18n.h>

#define MAX_HOOK_COST 100000

typedef enum {
  NODE_UNUSED,
  NODE_SEEN, /* whole, but its name may still be in a ring */
  NODE_SILENT,
  NODE_FUNCTION,
  NODE_MERGED, /* into its caller, which takes its time but not its calls */
  NODE_LINE,
  NODE_BLOCK, /* of IL, which may hold several lines */
} NodeState;

/* What is known of a node, and how much of it has been reported. */
typedef struct {
  guint64 calls;
  gint64 ticks;
  guint32 stack;
  guint32 thread;
  guint32 block; /* its number in the HwLineCounts */
  NodeState state;
  gboolean continues; /* its entries carry on calls that were counted elsewhere */
} Node;

/* The front of the area, or its reserve. */
typedef struct {
  const guint32 *count;
  guint32 start;
  guint32 capacity;
  GArray *nodes;
} Region;

typedef struct {
  HwAgentContext *agent;
  HwCalls *calls;
  HwBuilder *builder;
  const HwCallArea *area;
  Region regions[2];
  HwLineCounts *lines;

  gboolean is_due;  /* a snapshot has been begun */
  guint64 log_head; /* the names that it needs lie before these */
  guint64 data_head;
  gint64 next_due;
  guint n_pauses;
} CallReader;

static gpointer
create (HwAgentContext *agent)
{
  HwRecording *recording = agent->recording;
  HwCalls *calls = g_datalist_get_data (&recording->shared, HW_CALLS_KEY);
  const HwSettings *settings = &agent->memory.settings;
  guint32 capacity, reserve;
  CallReader *self;

  if (calls == NULL)
    return NULL;

  capacity = hw_call_area_get_capacity (settings->calls_size);
  reserve = hw_call_area_get_reserve (capacity);
  self = g_new0 (CallReader, 1);
  self->agent = agent;
  self->calls = calls;
  self->builder = recording->builder;
  self->area = hw_shared_get_calls_area (agent->memory.shared, settings);
  self->regions[0] = (Region){ &self->area->n_nodes, 0, reserve };
  self->regions[1] = (Region){ &self->area->n_reserved, reserve, capacity - reserve };
  for (gsize i = 0; i < G_N_ELEMENTS (self->regions); i++)
    self->regions[i].nodes = g_array_new (FALSE, TRUE, sizeof (Node));
  self->lines = hw_line_counts_new (calls, hw_jit_code_get_names (agent->process->jit));
  self->next_due =
      hw_recording_now (recording) + recording->options->snapshot_interval_ms * HW_MILLISECOND;
  self->n_pauses = recording->pauses->len;
  return self;
}

static void
free_reader (gpointer data)
{
  CallReader *self = data;

  for (gsize i = 0; i < G_N_ELEMENTS (self->regions); i++)
    g_array_unref (self->regions[i].nodes);
  hw_line_counts_free (self->lines);
  g_free (self);
}

static void
find_new_nodes (CallReader *self, Region *region)
{
  guint32 count = __atomic_load_n (region->count, __ATOMIC_ACQUIRE);

  if (count > region->capacity || count < region->nodes->len) {
    self->agent->memory.damaged = TRUE;
    return;
  }

  g_array_set_size (region->nodes, count);
  /* From the back, so that a node that is seen whole has a parent that is too. */
  for (guint32 i = count; i-- > 0;) {
    Node *node = &g_array_index (region->nodes, Node, i);

    if (node->state == NODE_UNUSED &&
        __atomic_load_n (&self->area->nodes[region->start + i].tid, __ATOMIC_ACQUIRE) != 0)
      node->state = NODE_SEEN;
  }
}

/* A snapshot covers the nodes that were there before the rings were read, and so have names. */
static void
peek (gpointer data, gboolean last)
{
  CallReader *self = data;
  HwRecording *recording = self->agent->recording;

  if (!last && (self->is_due || (hw_recording_now (recording) < self->next_due &&
                                 self->n_pauses == recording->pauses->len)))
    return;

  for (gsize i = 0; i < G_N_ELEMENTS (self->regions); i++)
    find_new_nodes (self, &self->regions[i]);
  self->log_head = hw_ring_get_head (&self->agent->memory.log);
  self->data_head = hw_ring_get_head (&self->agent->memory.data);
  self->is_due = TRUE;
}

static guint32
intern_marker (CallReader *self, HwFrameWord word)
{
  if (word == HW_CALL_WORD_FULL)
    hw_recording_say (
        self->agent->recording, HW_MESSAGE_WARNING,
        _ ("The call tree of “%s” filled its buffer. Calls along new paths are counted under [buffer full]. Fold recursion, keep to own code, or give hotwick-cli a larger buffer size."),
        self->agent->name);
  else
    hw_recording_say (
        self->agent->recording, HW_MESSAGE_WARNING,
        _ ("Calls in “%s” that were more than %u deep are counted under [too deep]. Record with a greater depth, or fold recursion."),
        self->agent->name, self->agent->memory.settings.depth);

  return hw_builder_intern_named_frame (
      self->builder, word == HW_CALL_WORD_FULL ? HW_NAME_BUFFER_FULL : HW_NAME_TOO_DEEP, -1,
      HW_NONE, HW_CODE_MARKER);
}

static gboolean
is_own_code (CallReader *self, guint32 module)
{
  const HwModule *row =
      module != HW_NONE ? hw_builder_get (self->builder, HW_TABLE_MODULES, module) : NULL;

  return row != NULL && (row->kind == HW_CODE_OWN || row->kind == HW_CODE_MANAGED);
}

static NodeState
classify (CallReader *self, HwFrameWord word, guint32 frame)
{
  guint32 module =
      ((const HwFrame *) hw_builder_get (self->builder, HW_TABLE_FRAMES, frame))->module;

  if (!self->calls->is_coverage)
    return self->agent->recording->options->own_code && !is_own_code (self, module) ? NODE_MERGED
                                                                                    : NODE_FUNCTION;
  if (!hw_coverage_includes (self->calls, frame))
    return NODE_SILENT;
  return hw_frame_word_module (word) == HW_FRAME_METHOD_MODULE &&
                 hw_method_word_il_offset (word) >= 0
             ? NODE_LINE
             : NODE_FUNCTION;
}

/* Returns whether @copy is one of the nodes with which .NET counts lines. */
static gboolean
name_block (CallReader *self, Node *node, const HwCallNode *copy, gint64 time)
{
  if (!self->calls->is_coverage || copy->il_end == 0)
    return FALSE;

  node->block = HW_NONE;
  if (copy->word == HW_CALL_WORD_ASSEMBLY)
    hw_line_counts_list (self->lines, (guint32) copy->assembly, node->thread, time);
  else if (hw_frame_word_module (copy->word) == HW_FRAME_METHOD_MODULE)
    node->block =
        hw_line_counts_add_block (self->lines, hw_method_word_method (copy->word), copy->il_end);
  else
    return FALSE;
  node->state = node->block != HW_NONE ? NODE_BLOCK : NODE_SILENT;
  return TRUE;
}

static gboolean
name_node (CallReader *self, Node *node, guint32 index, gint64 time)
{
  HwCallNode copy = *(const volatile HwCallNode *) &self->area->nodes[index];
  const GArray *front = self->regions[0].nodes;
  guint32 frame;

  if (copy.tid == 0 || copy.parent >= index || (copy.parent != 0 && copy.parent >= front->len))
    return FALSE;

  node->stack = HW_NONE;
  if (copy.parent != 0) {
    const Node *parent = &g_array_index (front, Node, copy.parent);

    if (parent->state <= NODE_SEEN)
      return FALSE;
    node->stack = parent->stack;
  }

  node->thread = hw_thread_table_get_row (self->agent->process->threads, copy.tid);
  if (copy.word == HW_CALL_WORD_PROBE) {
    node->state = NODE_SILENT;
    return TRUE;
  }
  if (name_block (self, node, &copy, time))
    return TRUE;

  if (copy.word == HW_CALL_WORD_FULL || copy.word == HW_CALL_WORD_TOO_DEEP) {
    frame = intern_marker (self, copy.word);
    node->state = NODE_FUNCTION;
  } else {
    frame = hw_agent_context_intern_frame (self->agent, copy.word, time);
    node->state = classify (self, copy.word, frame);
    node->continues = node->state == NODE_FUNCTION &&
                      hw_frame_word_module (copy.word) == HW_FRAME_METHOD_MODULE &&
                      hw_managed_names_continues (hw_jit_code_get_names (self->agent->process->jit),
                                                  hw_method_word_method (copy.word));
  }

  if (node->state == NODE_FUNCTION || node->state == NODE_LINE)
    node->stack = hw_builder_intern_stack (self->builder, node->stack, frame);
  else if (node->stack == HW_NONE)
    node->state = NODE_SILENT;
  return TRUE;
}

typedef struct {
  gint64 time;
  guint64 ticks;
  gint64 most_ticks; /* that one node can have gathered */
  gboolean was_paused;
} Snapshot;

static gboolean
report_node (CallReader *self, Node *node, guint32 index, const Snapshot *snapshot, gboolean is_new)
{
  const HwCallNode *shared = &self->area->nodes[index];
  guint64 calls = __atomic_load_n (&shared->calls, __ATOMIC_RELAXED);
  guint64 time = self->calls->is_coverage ? 0 : __atomic_load_n (&shared->time, __ATOMIC_RELAXED);
  gint64 ticks = hw_call_time_get_ticks (time, snapshot->ticks);
  double tick_length = self->calls->clock.tick_length;
  gint64 more_calls, more_time = 0;

  /* A call takes longer than a tick, and a line is counted in at most 32 bits. */
  if (calls < node->calls || calls > (guint64) snapshot->most_ticks + G_MAXUINT32 ||
      ticks > snapshot->most_ticks)
    return FALSE;

  more_calls = node->state != NODE_MERGED && !node->continues ? (gint64) (calls - node->calls) : 0;
  node->calls = calls;
  if (node->state == NODE_BLOCK) {
    /* The counters know nothing of pauses. */
    if (more_calls != 0 && !snapshot->was_paused)
      hw_line_counts_count (self->lines, node->block, more_calls, node->thread, snapshot->time);
    return TRUE;
  }
  /* With the hooks' cost taken off, a short function's time may fall. It has to make that up. */
  if (ticks > node->ticks) {
    more_time = snapshot->was_paused ? 0 : (gint64) ((double) (ticks - node->ticks) * tick_length);
    node->ticks = ticks;
  }

  if (more_calls != 0 || more_time != 0 || (is_new && node->state == NODE_LINE)) {
    guint32 metric = node->state == NODE_LINE
                         ? hw_builder_intern_metric (self->builder, "lines", HW_UNIT_COUNT)
                         : self->calls->calls_metric;
    gint64 weights[HW_MAX_METRICS] = { 0 };

    weights[metric] = more_calls;
    if (more_time != 0)
      weights[self->calls->wall_metric] = more_time;
    hw_builder_add_sample (self->builder, snapshot->time, node->thread, node->stack, 0, weights);
    self->calls->has_calls = TRUE;
  }
  return TRUE;
}

static gboolean
report_region (CallReader *self, const Region *region, const Snapshot *snapshot)
{
  for (guint32 i = 0; i < region->nodes->len; i++) {
    Node *node = &g_array_index (region->nodes, Node, i);
    gboolean is_new = node->state == NODE_SEEN;

    if (is_new && !name_node (self, node, region->start + i, snapshot->time))
      return FALSE;
    if (node->state > NODE_SILENT && !report_node (self, node, region->start + i, snapshot, is_new))
      return FALSE;
  }
  return TRUE;
}

static void
state_cost (CallReader *self)
{
  guint32 cost = __atomic_load_n (&self->area->hook_cost, __ATOMIC_RELAXED);

  if (cost == 0 || cost > MAX_HOOK_COST || self->calls->has_stated_cost)
    return;

  self->calls->has_stated_cost = TRUE;
  hw_recording_say (
      self->agent->recording, HW_MESSAGE_INFO,
      _ ("Counting a call took %.0f ns, which is left out of the times. The times of functions much shorter than that are rough."),
      2 * cost * self->calls->clock.tick_length);
}

static Snapshot
begin_snapshot (CallReader *self)
{
  HwRecording *recording = self->agent->recording;
  HwCallClock *clock = &self->calls->clock;
  guint64 exit_time = __atomic_load_n (&self->agent->memory.shared->exit_time, __ATOMIC_ACQUIRE);
  guint64 time;

  hw_call_clock_read (clock);
  time = exit_time > (guint64) recording->origin ? exit_time : (guint64) clock->time;
  return (Snapshot){
    .time = hw_recording_convert_time (recording, time),
    .ticks = hw_call_clock_get_ticks (clock, time),
    /* The target goes on while the nodes are read, for as long as we are kept from running. */
    .most_ticks =
        (gint64) ((double) (hw_recording_now (recording) + 3600 * HW_SECOND) / clock->tick_length),
    .was_paused = self->n_pauses % 2 == 1,
  };
}

static void
drain (gpointer data, gboolean last)
{
  CallReader *self = data;
  HwRecording *recording = self->agent->recording;
  HwAgentMemory *memory = &self->agent->memory;
  guint32 first_row = hw_thread_table_get_first_row (self->agent->process->threads);
  gint64 interval = recording->options->snapshot_interval_ms * HW_MILLISECOND;
  Snapshot snapshot;

  self->calls->has_runtime |= self->agent->runtime != NULL && self->agent->runtime->counts_calls;
  if (!self->is_due ||
      (!last && (memory->log.position < self->log_head || memory->data.position < self->data_head)))
    return;

  snapshot = begin_snapshot (self);
  for (gsize i = 0; i < G_N_ELEMENTS (self->regions) && !memory->damaged; i++)
    memory->damaged = !report_region (self, &self->regions[i], &snapshot);
  state_cost (self);
  if (self->calls->is_coverage && first_row != HW_NONE)
    hw_coverage_list_methods (self->calls, first_row, snapshot.time);

  self->is_due = FALSE;
  self->n_pauses = recording->pauses->len;
  if (self->next_due <= snapshot.time)
    self->next_due += ((snapshot.time - self->next_due) / interval + 1) * interval;
}

const HwAgentPart hw_call_part = {
  .create = create,
  .peek = peek,
  .drain = drain,
  .free = free_reader,
};
