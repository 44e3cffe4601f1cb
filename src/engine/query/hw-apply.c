#include "config.h"

#include "engine/query/hw-apply.h"

#include "engine/base/hw-error.h"
#include "engine/model/hw-builder.h"
#include "engine/query/hw-heap.h"
#include "engine/query/hw-idle.h"
#include "engine/query/hw-measured.h"
#include "engine/query/hw-sample-filter.h"
#include "engine/query/hw-steps.h"
#include "engine/query/private/hw-result.h"

#include <glib/gi18n.h>

/* Turned over, stacks share few frames. */
#define MAX_STACKS (20 * 1000 * 1000)
/* Or they may share them all, and yet each is walked to its end. */
#define MAX_MOVES (100U * 1000 * 1000)

/* Strings, modules, files, functions and locations keep their rows. */
typedef struct {
  const HwProfile *profile;
  const HwQuery *query;
  HwBuilder *builder;
  HwStackSteps steps;
  guint32 metrics[HW_MAX_METRICS]; /* the old row of each new one */
  guint32 *threads;                /* the new row of each old one, or HW_NONE */
  guint32 *roots;                  /* for each old thread, the stack that its own go under */
  guint32 *stacks;                 /* for each step, the stack it last became */
  guint32 *stack_roots;            /* and the root that was under */
  GArray *way;                     /* of steps, as scratch */
  guint64 n_moves;
  guint32 n_metrics;
} Copier;

static gboolean
changes_stacks (const HwQuery *query)
{
  return query->transforms->len > 0 || query->invert ||
         hw_query_get_group_kind (query) != HW_ITEM_ROOT;
}

static void
copy_table (Copier *self, HwTable table)
{
  hw_builder_copy_table (self->builder, self->profile, table);
}

/* The chosen metric comes first. Those that were not measured are left out, as no other format
 * could tell them from zero. Returns how many there are. */
static guint32
choose_metrics (const HwQuery *query, const HwProfile *profile, guint32 *rows)
{
  g_autofree guint8 *threads = hw_query_dup_thread_mask (query, profile);
  guint32 first = hw_query_get_metric (query, profile);
  guint32 n_rows = 0;

  if (first != HW_NONE)
    rows[n_rows++] = first;
  for (guint32 i = 0; i < profile->n_metrics; i++) {
    if (i != first && hw_measured_find (profile, i, threads).extent != HW_MEASURED_NOT)
      rows[n_rows++] = i;
  }
  return n_rows;
}

static void
copy_definitions (Copier *self)
{
  const HwProfile *profile = self->profile;
  HwInfo *info = hw_builder_get_info (self->builder);

  /* It speaks of rows and functions that may be gone. */
  g_clear_pointer (&info->view_state, g_free);

  for (HwTable table = HW_TABLE_MODULES; table <= HW_TABLE_LOCATIONS; table++)
    copy_table (self, table);
  copy_table (self, HW_TABLE_MESSAGES);
  if (!changes_stacks (self->query)) {
    copy_table (self, HW_TABLE_FRAMES);
    copy_table (self, HW_TABLE_STACKS);
  }

  self->n_metrics = choose_metrics (self->query, profile, self->metrics);
  for (guint32 i = 0; i < self->n_metrics; i++)
    hw_builder_add (self->builder, HW_TABLE_METRICS, &profile->metrics[self->metrics[i]]);
  for (guint32 i = 0; i < profile->n_readings; i++) {
    if (hw_query_covers (self->query, profile->readings[i].time) &&
        hw_counter_is_measured (profile, profile->readings[i].counter))
      hw_builder_add (self->builder, HW_TABLE_READINGS, &profile->readings[i]);
  }
}

static guint32
intern_marker (Copier *self, const char *name)
{
  return hw_builder_intern_named_frame (self->builder, name, -1, HW_NONE, HW_CODE_MARKER);
}

static guint32
copy_heap_rows (Copier *self, HwTable table, guint32 first, guint32 n_rows)
{
  guint32 place = hw_builder_count (self->builder, table), n_all;
  const guint8 *rows = hw_profile_get_table (self->profile, table, &n_all);
  gsize size = hw_table_get_row_size (table);

  memcpy (hw_builder_extend (self->builder, table, n_rows), rows + first * size, n_rows * size);
  return place;
}

/* @processes has the new row of each process that is copied already. */
static void
copy_heap_snapshots (Copier *self, guint32 *processes)
{
  for (guint32 i = 0; i < self->profile->n_heap_snapshots; i++) {
    HwHeapSnapshot row = self->profile->heap_snapshots[i];

    if (!hw_query_has_snapshot (self->query, &row))
      continue;
    if (row.process != HW_NONE) {
      if (processes[row.process] == HW_NONE)
        processes[row.process] = hw_builder_add (self->builder, HW_TABLE_PROCESSES,
                                                 &self->profile->processes[row.process]);
      row.process = processes[row.process];
    }
    row.first_object =
        copy_heap_rows (self, HW_TABLE_HEAP_OBJECTS, row.first_object, row.n_objects);
    row.first_reference =
        copy_heap_rows (self, HW_TABLE_HEAP_REFERENCES, row.first_reference, row.n_references);
    row.first_root = copy_heap_rows (self, HW_TABLE_HEAP_ROOTS, row.first_root, row.n_roots);
    hw_builder_add (self->builder, HW_TABLE_HEAP_SNAPSHOTS, &row);
  }
}

/* @processes has the new row of each, or HW_NONE. */
static void
copy_mark_counters (Copier *self, const guint32 *processes)
{
  const HwProfile *profile = self->profile;
  g_autofree guint32 *counters = hw_rows_new (profile->n_mark_counters);

  for (guint32 i = 0; i < profile->n_mark_counters; i++) {
    HwMarkCounter counter = profile->mark_counters[i];

    counter.process = processes[counter.process];
    if (counter.process != HW_NONE)
      counters[i] = hw_builder_add (self->builder, HW_TABLE_MARK_COUNTERS, &counter);
  }
  for (guint32 i = 0; i < profile->n_mark_readings; i++) {
    HwMarkReading reading = profile->mark_readings[i];

    reading.counter = counters[reading.counter];
    if (reading.counter != HW_NONE && hw_query_covers (self->query, reading.time))
      hw_builder_add (self->builder, HW_TABLE_MARK_READINGS, &reading);
  }
}

static void
copy_threads (Copier *self)
{
  const HwProfile *profile = self->profile;
  HwItemKind kind = hw_query_get_group_kind (self->query);
  g_autofree guint8 *mask = hw_idle_dup_thread_mask (profile, self->query);
  g_autofree guint32 *processes = hw_rows_new (profile->n_processes);

  for (guint32 i = 0; i < profile->n_threads; i++) {
    HwThread thread = profile->threads[i];

    if (!mask[i])
      continue;
    if (kind != HW_ITEM_ROOT) {
      HwItem group = { kind, kind == HW_ITEM_THREAD ? i : thread.process };
      g_autofree char *label = hw_item_dup_label (profile, group);

      self->roots[i] =
          hw_builder_intern_stack (self->builder, HW_NONE, intern_marker (self, label));
    }
    if (processes[thread.process] == HW_NONE)
      processes[thread.process] =
          hw_builder_add (self->builder, HW_TABLE_PROCESSES, &profile->processes[thread.process]);
    thread.process = processes[thread.process];
    self->threads[i] = hw_builder_add (self->builder, HW_TABLE_THREADS, &thread);
  }
  copy_mark_counters (self, processes);
  copy_heap_snapshots (self, processes);
}

/* A step becomes a frame of its own, since a transform may have parted it from what it was inlined
 * into. It has no address, so it is never named again. */
static guint32
intern_step (Copier *self, guint32 parent, guint32 step)
{
  guint32 row = self->steps.steps[step].location;
  guint32 frame;

  self->n_moves++;
  if (row == HW_NONE) {
    frame = intern_marker (self, HW_NAME_SYSTEM);
  } else {
    HwLocation location = self->profile->locations[row];
    guint32 module = self->profile->functions[location.function].module;

    if (location.caller != HW_NONE) {
      location.caller = HW_NONE;
      row = hw_builder_intern_location (self->builder, &location);
    }
    frame = hw_builder_intern_frame (self->builder, &(HwFrame){ 0, module, row });
  }
  return hw_builder_intern_stack (self->builder, parent, frame);
}

static gboolean
is_known (const Copier *self, guint32 step, guint32 root)
{
  return self->stacks[step] != HW_NONE && self->stack_roots[step] == root;
}

static guint32
remember (Copier *self, guint32 step, guint32 root, guint32 stack)
{
  self->stack_roots[step] = root;
  return self->stacks[step] = stack;
}

static gboolean
is_too_large (const Copier *self)
{
  return hw_builder_count (self->builder, HW_TABLE_STACKS) >
             MAX (self->profile->n_stacks, MAX_STACKS) ||
         self->n_moves > MAX_MOVES;
}

/* Returns HW_NONE for a stack that is dropped. It stops short once the copy is too large. */
static guint32
copy_stack (Copier *self, guint32 old, guint32 root)
{
  guint32 stack = root;
  guint32 leaf;
  guint32 step;

  if (!changes_stacks (self->query))
    return old;
  leaf = self->steps.leaves[old];
  if (leaf == HW_NONE)
    return HW_NONE;
  if (is_known (self, leaf, root))
    return self->stacks[leaf];

  if (self->query->invert) {
    for (step = leaf; step != HW_NONE && !is_too_large (self);
         step = self->steps.steps[step].parent)
      stack = intern_step (self, stack, step);
    return remember (self, leaf, root, stack);
  }

  g_array_set_size (self->way, 0);
  for (step = leaf; step != HW_NONE && !is_known (self, step, root);
       step = self->steps.steps[step].parent)
    g_array_append_val (self->way, step);
  if (step != HW_NONE)
    stack = self->stacks[step];
  for (guint i = self->way->len; i-- > 0 && !is_too_large (self);) {
    step = g_array_index (self->way, guint32, i);
    stack = remember (self, step, root, intern_step (self, stack, step));
  }
  return stack;
}

static gboolean
may_go_on (Copier *self, GCancellable *cancellable, GError **error)
{
  if (is_too_large (self)) {
    g_set_error (
        error, HW_ERROR, HW_ERROR_FAILED,
        _ ("These stacks are too large to invert, group or change: the limit is %u million frames, or %d million different ones. Fold recursion, or choose a shorter time range."),
        MAX_MOVES / 1000000, MAX_STACKS / 1000000);
    return FALSE;
  }
  return !g_cancellable_set_error_if_cancelled (cancellable, error);
}

/* Finds out at once whether inverting would pass the limit, which takes long to reach. */
static void
foresee_moves (Copier *self)
{
  const HwSamples *samples = &self->profile->samples;
  g_autofree guint32 *depths = hw_steps_dup_depths (self->steps.steps, self->steps.n_steps);
  guint64 n_moves = 0;

  for (guint32 i = 0; i < self->profile->n_samples; i++) {
    guint32 leaf = self->steps.leaves[samples->stack[i]];

    if (leaf != HW_NONE && self->threads[samples->thread[i]] != HW_NONE &&
        hw_query_covers (self->query, samples->time[i])) {
      n_moves += depths[leaf];
      depths[leaf] = 0;
    }
  }
  if (n_moves > MAX_MOVES)
    self->n_moves = n_moves;
}

static gboolean
copy_samples (Copier *self, GCancellable *cancellable, GError **error)
{
  const HwSamples *samples = &self->profile->samples;
  gint64 weights[HW_MAX_METRICS];
  guint32 calls = hw_profile_find_role (self->profile, HW_ROLE_CALLS);
  HwSampleFilter filter = hw_sample_filter (self->profile, self->query);

  for (guint32 i = 0; i < self->profile->n_samples; i++) {
    guint32 thread = samples->thread[i];
    guint32 stack;

    if (self->threads[thread] == HW_NONE || !hw_sample_filter_takes (&filter, i))
      continue;
    if (!may_go_on (self, cancellable, error))
      return FALSE;
    stack = copy_stack (self, samples->stack[i], self->roots[thread]);
    if (stack == HW_NONE)
      continue;

    for (guint32 m = 0; m < self->n_metrics; m++) {
      gboolean is_hidden_call = self->metrics[m] == calls && self->steps.handed_up != NULL &&
                                self->steps.handed_up[samples->stack[i]];

      weights[m] = is_hidden_call
                       ? 0
                       : hw_sample_filter_clip (&filter, i, samples->weights[self->metrics[m]][i]);
    }
    hw_builder_add_sample (self->builder, MIN (samples->time[i], self->query->to),
                           self->threads[thread], stack,
                           samples->type != NULL ? samples->type[i] : 0, weights);
    if (samples->wait != NULL)
      hw_builder_set_wait (self->builder, samples->wait[i]);
    if (samples->size != NULL)
      hw_builder_set_size (self->builder, samples->size[i]);
  }
  return TRUE;
}

static gboolean
copy_spans (Copier *self, GCancellable *cancellable, GError **error)
{
  for (guint32 i = 0; i < self->profile->n_spans; i++) {
    HwSpan span = self->profile->spans[i];

    if (!hw_query_covers (self->query, span.start) ||
        (span.thread != HW_NONE && self->threads[span.thread] == HW_NONE))
      continue;
    if (!may_go_on (self, cancellable, error))
      return FALSE;
    if (span.thread != HW_NONE)
      span.thread = self->threads[span.thread];
    if (span.stack != HW_NONE)
      span.stack = copy_stack (self, span.stack, HW_NONE);
    hw_builder_add (self->builder, HW_TABLE_SPANS, &span);
  }
  return TRUE;
}

static guint32
copy_lock (Copier *self, guint32 *locks, const HwLockWait *wait)
{
  HwLockInfo lock = self->profile->locks[wait->lock];
  const HwThread *thread = hw_builder_get (self->builder, HW_TABLE_THREADS, wait->thread);

  lock.process = thread->process;
  if (locks[wait->lock] == HW_NONE)
    locks[wait->lock] = hw_builder_add (self->builder, HW_TABLE_LOCKS, &lock);
  return locks[wait->lock];
}

static void
copy_lock_waits (Copier *self)
{
  const HwQuery *query = self->query;
  g_autofree guint32 *locks = hw_rows_new (self->profile->n_locks);

  for (guint32 i = 0; i < self->profile->n_lock_waits && !is_too_large (self); i++) {
    HwLockWait wait = self->profile->lock_waits[i];

    if (!hw_query_keeps_reason (query, HW_WAIT_LOCK) || self->threads[wait.thread] == HW_NONE ||
        hw_query_overlap (query, wait.end, wait.end - wait.start) == 0 ||
        (wait.stack = copy_stack (self, wait.stack, self->roots[wait.thread])) == HW_NONE)
      continue;
    wait.start = MAX (wait.start, query->from);
    wait.end = MIN (wait.end, query->to);
    wait.thread = self->threads[wait.thread];
    wait.lock = copy_lock (self, locks, &wait);
    if (wait.holder != HW_NONE)
      wait.holder = self->threads[wait.holder];
    if (wait.holder_stack != HW_NONE)
      wait.holder_stack = copy_stack (self, wait.holder_stack, HW_NONE);
    hw_builder_add (self->builder, HW_TABLE_LOCK_WAITS, &wait);
  }
}

static gboolean
copy (Copier *self, GCancellable *cancellable, GError **error)
{
  g_autofree guint32 *threads = hw_rows_new (self->profile->n_threads);
  g_autofree guint32 *roots = hw_rows_new (self->profile->n_threads);
  g_autofree guint32 *stacks = hw_rows_new (self->steps.n_steps);
  g_autofree guint32 *stack_roots = hw_rows_new (self->steps.n_steps);
  g_autoptr (GArray) way = g_array_new (FALSE, FALSE, sizeof (guint32));

  self->threads = threads;
  self->roots = roots;
  self->stacks = stacks;
  self->stack_roots = stack_roots;
  self->way = way;

  copy_definitions (self);
  copy_threads (self);
  if (self->query->invert)
    foresee_moves (self);
  copy_lock_waits (self);
  return copy_samples (self, cancellable, error) && copy_spans (self, cancellable, error) &&
         may_go_on (self, cancellable, error);
}

HwProfile *
hw_query_apply (const HwQuery *query, HwProfile *profile, GCancellable *cancellable, GError **error)
{
  g_autoptr (HwBuilder) builder = NULL;
  g_auto (HwStackSteps) steps = { 0 };
  guint32 metric = hw_query_get_metric (query, profile);
  guint32 metrics[HW_MAX_METRICS];

  if (!hw_query_check (query, profile, error))
    return NULL;
  if (!changes_stacks (query) && !hw_query_has_range (query) && query->processes->len == 0 &&
      query->reasons == 0 && !(query->hide_idle && profile->samples.wait != NULL) &&
      query->threads->len == 0 && query->type == NULL && (metric == 0 || metric == HW_NONE) &&
      choose_metrics (query, profile, metrics) == profile->n_metrics)
    return hw_profile_ref (profile);

  if (changes_stacks (query) && !hw_steps_init (&steps, profile, query, NULL, cancellable, error))
    return NULL;
  builder = hw_builder_new_like (profile);
  if (!copy (&(Copier){ profile, query, builder, steps }, cancellable, error))
    return NULL;
  return hw_builder_snapshot (builder);
}
