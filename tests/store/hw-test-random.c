#include "store/hw-test-random.h"

#include "engine/model/hw-heap-builder.h"

typedef struct {
  HwBuilder *builder;
  GRand *rand;
} Maker;

static guint32
below (Maker *self, guint32 limit)
{
  return g_rand_int (self->rand) % limit;
}

static guint32
pick (Maker *self, HwTable table)
{
  return below (self, hw_builder_count (self->builder, table));
}

static guint32
pick_or_none (Maker *self, HwTable table)
{
  return below (self, hw_builder_count (self->builder, table) + 1) - 1;
}

static gint64
invent_number (Maker *self, guint max_bits)
{
  guint64 bits = (guint64) g_rand_int (self->rand) << 32;

  bits |= g_rand_int (self->rand);
  return (gint64) (bits >> (63 - below (self, max_bits)));
}

static HwString
invent_text (Maker *self)
{
  static const char *const starts[] = { "f", "ünï", "a<b>::c(int)", "tab\t", "line\n", "" };
  const char *start = starts[below (self, G_N_ELEMENTS (starts))];
  g_autofree char *text = g_strdup_printf ("%s%u", start, below (self, 50));

  return hw_builder_intern_string (self->builder, text, -1);
}

#define ADD(table, Row, ...) hw_builder_add (self->builder, HW_TABLE_##table, &(Row){ __VA_ARGS__ })
#define EDIT(table, Row)                                                                           \
  ((Row *) hw_builder_edit (self->builder, HW_TABLE_##table, pick (self, HW_TABLE_##table)))

static void
add_code (Maker *self)
{
  ADD (MODULES, HwModule, invent_text (self), invent_text (self), invent_text (self),
       below (self, HW_N_CODE_KINDS), below (self, HW_N_SYMBOL_LEVELS));
  ADD (FILES, HwSourceFile, invent_text (self), invent_text (self));
  ADD (FUNCTIONS, HwFunction, invent_text (self), invent_text (self),
       pick_or_none (self, HW_TABLE_MODULES), pick_or_none (self, HW_TABLE_FILES),
       g_rand_int (self->rand), below (self, HW_N_CODE_KINDS));
  ADD (LOCATIONS, HwLocation, pick (self, HW_TABLE_FUNCTIONS), pick_or_none (self, HW_TABLE_FILES),
       below (self, 1000), pick_or_none (self, HW_TABLE_LOCATIONS));
  ADD (FRAMES, HwFrame, ~(guint64) invent_number (self, 64), pick_or_none (self, HW_TABLE_MODULES),
       pick (self, HW_TABLE_LOCATIONS));
  ADD (STACKS, HwStack, pick_or_none (self, HW_TABLE_STACKS), pick (self, HW_TABLE_FRAMES));
}

static void
add_events (Maker *self)
{
  gint64 now = hw_builder_get_info (self->builder)->duration += invent_number (self, 30);
  gint64 weights[HW_MAX_METRICS];

  ADD (PROCESSES, HwProcessInfo, g_rand_int (self->rand), invent_text (self),
       g_rand_int (self->rand), invent_text (self), now, now + below (self, 9),
       below (self, HW_N_FATES), below (self, 256));
  ADD (THREADS, HwThread, now, -1, pick (self, HW_TABLE_PROCESSES), G_MAXUINT32 - below (self, 9),
       invent_text (self));
  ADD (SPANS, HwSpan, now, now + below (self, 9), pick_or_none (self, HW_TABLE_THREADS),
       pick_or_none (self, HW_TABLE_STACKS), invent_text (self), invent_text (self),
       invent_text (self), invent_text (self), invent_number (self, 40), invent_number (self, 40));
  ADD (LOCKS, HwLockInfo, invent_number (self, 64), pick (self, HW_TABLE_PROCESSES),
       below (self, HW_N_LOCK_KINDS), invent_text (self));
  ADD (LOCK_WAITS, HwLockWait, now - below (self, 9), now, pick (self, HW_TABLE_LOCKS),
       pick (self, HW_TABLE_THREADS), pick (self, HW_TABLE_STACKS),
       pick_or_none (self, HW_TABLE_THREADS), pick_or_none (self, HW_TABLE_STACKS), below (self, 3),
       below (self, 2));
  ADD (READINGS, HwReading, now, invent_number (self, 64), below (self, HW_N_COUNTERS));
  ADD (MARK_COUNTERS, HwMarkCounter, pick (self, HW_TABLE_PROCESSES), invent_text (self),
       invent_text (self), invent_text (self));
  ADD (MARK_READINGS, HwMarkReading, now - below (self, 9), (double) invent_number (self, 64) / 7,
       pick (self, HW_TABLE_MARK_COUNTERS));
  ADD (MESSAGES, HwMessage, now, HW_MESSAGE_INFO, invent_text (self));

  for (guint32 i = 0; i < hw_builder_count (self->builder, HW_TABLE_METRICS); i++)
    weights[i] = invent_number (self, 40) - 1000;
  hw_builder_add_sample (self->builder, now - below (self, 9), pick (self, HW_TABLE_THREADS),
                         pick (self, HW_TABLE_STACKS),
                         below (self, 8) == 0 ? invent_text (self) : 0, weights);
  if (below (self, 8) == 0)
    hw_builder_set_wait (self->builder, below (self, HW_N_WAIT_REASONS));
}

static void
add_heap (Maker *self, guint32 n_objects)
{
  g_autoptr (HwHeapBuilder) heap = hw_heap_builder_new (self->builder);
  HwHeapSnapshot facts = { .time = hw_builder_get_info (self->builder)->duration };

  for (guint32 i = 1; i <= n_objects; i++) {
    guint32 object =
        hw_heap_builder_add_object (heap, i, below (self, 5), invent_number (self, 30));

    for (guint32 n = below (self, 3); n > 0; n--)
      hw_heap_builder_add_reference (heap, object, below (self, n_objects + 2));
  }
  for (guint32 kind = 0; kind < HW_N_HEAP_ROOT_KINDS; kind++) {
    hw_heap_builder_name_type (heap, kind,
                               hw_builder_get_string (self->builder, invent_text (self)));
    hw_heap_builder_add_root (heap, below (self, n_objects + 2), kind, kind % 2 ? "A.b" : NULL);
  }
  if (below (self, 4) == 0)
    hw_heap_builder_set_partial (heap, "Lost.");
  facts.pause = invent_number (self, 30);
  facts.process = pick_or_none (self, HW_TABLE_PROCESSES);
  hw_heap_builder_finish (heap, &facts);
}

static void
edit_rows (Maker *self)
{
  gint64 *weights = hw_builder_edit_weights (self->builder, pick (self, HW_TABLE_METRICS));

  weights[below (self, hw_builder_count_samples (self->builder))] = invent_number (self, 40);
  EDIT (MODULES, HwModule)->symbols = below (self, HW_N_SYMBOL_LEVELS);
  EDIT (FILES, HwSourceFile)->digest = invent_text (self);
  EDIT (FUNCTIONS, HwFunction)->file = pick_or_none (self, HW_TABLE_FILES);
  EDIT (FRAMES, HwFrame)->location = pick (self, HW_TABLE_LOCATIONS);
  EDIT (PROCESSES, HwProcessInfo)->name = invent_text (self);
  EDIT (THREADS, HwThread)->end = hw_builder_get_info (self->builder)->duration;
}

static void
edit_info (Maker *self)
{
  HwInfo *info = hw_builder_get_info (self->builder);
  char **texts[] = { &info->folder, &info->mode, &info->sampler, &info->origin, &info->view_state };

  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++) {
    const char *text = hw_builder_get_string (self->builder, invent_text (self));
    const char *choices[] = { NULL, "", text };

    g_free (*texts[i]);
    *texts[i] = g_strdup (choices[below (self, 3)]);
  }
  if (info->command == NULL && below (self, 2))
    info->command = g_strsplit ("server,,--port 80", ",", -1);
  info->started_at = invent_number (self, 52);
  info->interval = invent_number (self, 30);
  info->lost_samples += below (self, 2);
  info->truncated_samples += below (self, 2);
  info->n_unrecorded += below (self, 2);
  info->unrecorded_cpu = invent_number (self, 40);
  info->in_step_cpu = invent_number (self, 40);
  info->lacks_data = (gboolean) below (self, 2);
  info->left_children = (gboolean) below (self, 2);
  info->n_processors = below (self, 512);
  info->end = below (self, HW_N_ENDS);
  info->exit_status = (int) below (self, 257) - 1;
  info->untimed = (gboolean) below (self, 2);
  info->complete = TRUE;
}

void
hw_test_grow_randomly (HwBuilder *builder, GRand *rand, int size)
{
  Maker *self = &(Maker){ builder, rand };

  if (hw_builder_count (builder, HW_TABLE_METRICS) == 0 || below (self, 2))
    ADD (METRICS, HwMetric, invent_text (self), below (self, HW_N_UNITS), below (self, 4));
  for (int i = 0; i < size; i++) {
    add_code (self);
    add_events (self);
  }
  add_heap (self, size);
  for (guint32 n_edits = below (self, 6); n_edits > 0; n_edits--)
    edit_rows (self);
  edit_info (self);
}

static void
assert_same_info (const HwInfo *actual, const HwInfo *expected)
{
  g_assert_cmpstrv (actual->command, expected->command);
  g_assert_cmpstr (actual->folder, ==, expected->folder);
  g_assert_cmpstr (actual->mode, ==, expected->mode);
  g_assert_cmpstr (actual->sampler, ==, expected->sampler);
  g_assert_cmpstr (actual->origin, ==, expected->origin);
  g_assert_cmpstr (actual->view_state, ==, expected->view_state);
  g_assert_cmpint (actual->started_at, ==, expected->started_at);
  g_assert_cmpint (actual->duration, ==, expected->duration);
  g_assert_cmpint (actual->interval, ==, expected->interval);
  g_assert_cmpint (actual->lost_samples, ==, expected->lost_samples);
  g_assert_cmpint (actual->truncated_samples, ==, expected->truncated_samples);
  g_assert_cmpuint (actual->n_unrecorded, ==, expected->n_unrecorded);
  g_assert_cmpint (actual->unrecorded_cpu, ==, expected->unrecorded_cpu);
  g_assert_cmpint (actual->in_step_cpu, ==, expected->in_step_cpu);
  g_assert_cmpint (actual->lacks_data, ==, expected->lacks_data);
  g_assert_cmpint (actual->left_children, ==, expected->left_children);
  g_assert_cmpuint (actual->n_processors, ==, expected->n_processors);
  g_assert_cmpint (actual->end, ==, expected->end);
  g_assert_cmpint (actual->exit_status, ==, expected->exit_status);
  g_assert_cmpint (actual->complete, ==, expected->complete);
  g_assert_cmpint (actual->untimed, ==, expected->untimed);
}

#define ASSERT_SAME_COLUMN(column)                                                                 \
  g_assert_cmpmem (actual->samples.column, actual->n_samples * sizeof *actual->samples.column,     \
                   expected->samples.column, expected->n_samples * sizeof *actual->samples.column)

void
hw_test_assert_same_profile (const HwProfile *actual, const HwProfile *expected)
{
  assert_same_info (&actual->info, &expected->info);

  g_assert_cmpuint (actual->n_strings, ==, expected->n_strings);
  for (guint32 i = 0; i < actual->n_strings; i++)
    g_assert_cmpstr (actual->strings[i], ==, expected->strings[i]);

  for (HwTable table = 0; table < HW_N_TABLES; table++) {
    gsize size = hw_table_get_row_size (table);
    guint32 n_actual, n_expected;
    gconstpointer actual_rows = hw_profile_get_table (actual, table, &n_actual);
    gconstpointer expected_rows = hw_profile_get_table (expected, table, &n_expected);

    g_assert_cmpmem (actual_rows, n_actual * size, expected_rows, n_expected * size);
  }

  ASSERT_SAME_COLUMN (time);
  ASSERT_SAME_COLUMN (thread);
  ASSERT_SAME_COLUMN (stack);
  g_assert_cmpint (actual->samples.size == NULL, ==, expected->samples.size == NULL);
  g_assert_cmpint (actual->samples.type == NULL, ==, expected->samples.type == NULL);
  if (actual->samples.type != NULL)
    ASSERT_SAME_COLUMN (type);
  g_assert_cmpint (actual->samples.wait == NULL, ==, expected->samples.wait == NULL);
  if (actual->samples.wait != NULL)
    ASSERT_SAME_COLUMN (wait);
  for (guint32 metric = 0; metric < actual->n_metrics; metric++)
    ASSERT_SAME_COLUMN (weights[metric]);
}

#define EACH(table) for (guint32 i = 0; i < profile->n_##table; i++)
#define BELOW(table, member, limit)                                                                \
  EACH (table) g_assert_cmpuint (profile->table[i].member, <, limit)
#define TEXT(table, member) BELOW (table, member, profile->n_strings)
#define OPTIONAL(table, member, limit)                                                             \
  EACH (table) g_assert_cmpuint ((guint32) (profile->table[i].member + 1), <=, limit)

static void
assert_sound_code (const HwProfile *profile)
{
  TEXT (modules, name);
  TEXT (modules, path);
  TEXT (modules, build_id);
  BELOW (modules, kind, HW_N_CODE_KINDS);
  BELOW (modules, symbols, HW_N_SYMBOL_LEVELS);
  TEXT (files, path);
  TEXT (files, digest);
  TEXT (functions, name);
  TEXT (functions, signature);
  OPTIONAL (functions, module, profile->n_modules);
  OPTIONAL (functions, file, profile->n_files);
  BELOW (functions, kind, HW_N_CODE_KINDS);
  BELOW (locations, function, profile->n_functions);
  OPTIONAL (locations, file, profile->n_files);
  OPTIONAL (locations, caller, i);
  OPTIONAL (frames, module, profile->n_modules);
  BELOW (frames, location, profile->n_locations);
  OPTIONAL (stacks, parent, i);
  BELOW (stacks, frame, profile->n_frames);
}

static void
assert_sound_events (const HwProfile *profile)
{
  TEXT (processes, name);
  TEXT (processes, command);
  BELOW (threads, process, profile->n_processes);
  TEXT (threads, name);
  TEXT (metrics, name);
  BELOW (metrics, unit, HW_N_UNITS);
  OPTIONAL (spans, thread, profile->n_threads);
  OPTIONAL (spans, stack, profile->n_stacks);
  TEXT (spans, category);
  TEXT (spans, name);
  TEXT (spans, detail);
  BELOW (locks, process, profile->n_processes);
  BELOW (locks, kind, HW_N_LOCK_KINDS);
  TEXT (locks, name);
  BELOW (lock_waits, lock, profile->n_locks);
  BELOW (lock_waits, thread, profile->n_threads);
  BELOW (lock_waits, stack, profile->n_stacks);
  OPTIONAL (lock_waits, holder, profile->n_threads);
  OPTIONAL (lock_waits, holder_stack, profile->n_stacks);
  BELOW (readings, counter, HW_N_COUNTERS);
  BELOW (messages, level, HW_N_MESSAGE_LEVELS);
  TEXT (messages, text);
}

void
hw_test_assert_sound (const HwProfile *profile)
{
  assert_sound_code (profile);
  assert_sound_events (profile);

  for (guint32 i = 0; i < profile->n_strings; i++)
    g_assert_true (g_utf8_validate (profile->strings[i], -1, NULL));
  for (guint32 i = 0; i < profile->n_spans; i++)
    g_assert_cmpint (profile->spans[i].end, >=, profile->spans[i].start);
  for (guint32 i = 0; i < profile->n_samples; i++) {
    g_assert_cmpuint (profile->samples.thread[i], <, profile->n_threads);
    g_assert_cmpuint (profile->samples.stack[i], <, profile->n_stacks);
    g_assert_true (profile->samples.type == NULL || profile->samples.type[i] < profile->n_strings);
    g_assert_true (profile->samples.wait == NULL || profile->samples.wait[i] < HW_N_WAIT_REASONS);
  }
}

char *
hw_test_dup_warnings (const HwProfile *profile)
{
  GString *text = g_string_new (NULL);

  for (guint32 i = 0; i < profile->n_messages; i++) {
    if (profile->messages[i].level == HW_MESSAGE_WARNING)
      g_string_append_printf (text, "%s\n", profile->strings[profile->messages[i].text]);
  }
  return g_string_free (text, FALSE);
}
