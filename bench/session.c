#include "session.h"

#include "engine/model/hw-builder.h"

#define FUNCTIONS_PER_MODULE 500
#define USUAL_DEPTH 20
#define INTERVAL 1000000

enum {
  SAMPLES,
  STACKS,
  THREADS,
  MODULES,
  DEPTH,
  N_SIZES
};

static void
add_frames (HwBuilder *builder, guint32 n_modules)
{
  for (guint32 i = 0; i < n_modules * FUNCTIONS_PER_MODULE; i++) {
    HwCodeKind kind = i % n_modules % 10 < 6 ? HW_CODE_OWN : HW_CODE_LIBRARY;
    g_autofree char *library = g_strdup_printf ("libpart%u.so", i % n_modules);
    g_autofree char *name = g_strdup_printf ("app::Unit%u<int>::step%u(int)", i / 16, i);
    HwModule module = { hw_builder_intern_string (builder, library, -1), .kind = kind };

    hw_builder_intern_named_frame (builder, name, -1, hw_builder_intern_module (builder, &module),
                                   kind);
  }
}

/* Each stack branches off an earlier one. */
static guint32 *
add_stacks (HwBuilder *builder, GRand *random, guint32 n_stacks, guint32 depth)
{
  guint32 n_frames = hw_builder_count (builder, HW_TABLE_FRAMES);
  guint32 *leaves = g_new0 (guint32, n_stacks);
  guint32 root = hw_builder_intern_stack (builder, HW_NONE, 0);

  for (guint32 i = 0; i < n_stacks;) {
    guint32 n_before = hw_builder_count (builder, HW_TABLE_STACKS);
    guint32 stack = root + g_rand_int (random) % n_before;

    for (guint32 n = MAX (g_rand_int_range (random, 1, 5) * depth / USUAL_DEPTH, 1); n > 0; n--)
      stack = hw_builder_intern_stack (builder, stack, g_rand_int (random) % n_frames);
    if (stack >= n_before)
      leaves[i++] = stack;
  }
  return leaves;
}

static HwProfile *
make (const guint32 *sizes)
{
  guint32 n_samples = sizes[SAMPLES], n_stacks = sizes[STACKS], n_threads = sizes[THREADS];
  g_autoptr (HwBuilder) builder = hw_builder_new ();
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_autofree guint32 *leaves = NULL;
  HwInfo *info = hw_builder_get_info (builder);
  HwString name = hw_builder_intern_string (builder, "worker", -1);

  g_return_val_if_fail (n_stacks > 0 && n_threads > 0, NULL);

  hw_builder_intern_metric (builder, "cpu", HW_UNIT_NANOSECONDS);
  hw_builder_intern_metric (builder, "samples", HW_UNIT_COUNT);
  hw_builder_add (builder, HW_TABLE_PROCESSES, &(HwProcessInfo){ 1000, name });
  for (guint32 i = 0; i < n_threads; i++)
    hw_builder_add (builder, HW_TABLE_THREADS, &(HwThread){ 0, -1, 0, 1000 + i, name });
  add_frames (builder, sizes[MODULES]);
  leaves = add_stacks (builder, random, n_stacks, sizes[DEPTH]);

  for (guint32 i = 0; i < n_samples; i++) {
    guint32 thread = i % n_threads;
    /* The first samples see to it that every stack is used. */
    guint32 leaf = i < n_stacks ? i : g_rand_int (random) % (n_stacks / 50 + 1) * 50 + thread % 50;

    info->duration = (i / n_threads + 1) * (gint64) INTERVAL;
    hw_builder_add_sample (builder, info->duration, thread, leaves[leaf % n_stacks], 0,
                           (gint64[]){ INTERVAL, 1 });
  }
  info->interval = INTERVAL;
  info->complete = TRUE;
  return hw_builder_snapshot (builder);
}

HwProfile *
hw_bench_session_new (int n_numbers, char **numbers)
{
  guint32 sizes[N_SIZES] = { 1000000, 100000, 200, 10, USUAL_DEPTH };

  for (int i = 0; i < n_numbers && i < N_SIZES; i++)
    sizes[i] = (guint32) MAX (g_ascii_strtoull (numbers[i], NULL, 10), 1);
  return make (sizes);
}
