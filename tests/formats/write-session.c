/* write-session N_SAMPLES PATH: writes a session of 20 seconds that is hard to make small. Its
 * stacks wander among 20,000 functions and recurse, its weights are noisy, and it has 16 threads.
 */

#include "engine/model/hw-builder.h"
#include "engine/store/hw-store.h"

#include <stdlib.h>

#define N_FUNCTIONS 20000
#define N_THREADS 16
#define DURATION G_GINT64_CONSTANT (20000000000)
#define MAX_DEPTH 24

static void
add_definitions (HwBuilder *builder)
{
  HwInfo *info = hw_builder_get_info (builder);
  HwModule module = { hw_builder_intern_string (builder, "shop", -1) };

  info->command = g_strsplit ("/opt/shop --password=hunter2", " ", -1);
  info->duration = DURATION;
  info->complete = TRUE;
  hw_builder_intern_metric (builder, "cpu", HW_UNIT_NANOSECONDS);
  hw_builder_intern_metric (builder, "calls", HW_UNIT_COUNT);
  hw_builder_intern_module (builder, &module);
  hw_builder_add (builder, HW_TABLE_PROCESSES, &(HwProcessInfo){ 100, module.name });
  for (guint32 i = 0; i < N_THREADS; i++)
    hw_builder_add (builder, HW_TABLE_THREADS, &(HwThread){ 0, -1, 0, 100 + i, module.name });
  for (guint32 i = 0; i < N_FUNCTIONS; i++) {
    g_autofree char *name = g_strdup_printf ("shop::Part<%u>::run_%x()", i, i * 2654435761U);

    hw_builder_intern_named_frame (builder, name, -1, 0, i % 3 ? HW_CODE_OWN : HW_CODE_LIBRARY);
  }
}

/* Each function mostly calls its first callee, sometimes others, and sometimes the first function.
 */
static guint32
wander (HwBuilder *builder, GRand *rand)
{
  guint32 function = 0, stack = hw_builder_intern_stack (builder, HW_NONE, 0);

  for (int depth = g_rand_int_range (rand, 1, MAX_DEPTH); depth > 0; depth--) {
    guint32 callee = __builtin_ctz (g_rand_int (rand) | 1U << 16) / 2;

    function = callee == 2 ? 0 : (function * 31 + callee * 977 + 1) % N_FUNCTIONS;
    stack = hw_builder_intern_stack (builder, stack, function);
  }
  return stack;
}

int
main (int argc, char **argv)
{
  g_autoptr (HwBuilder) builder = hw_builder_new ();
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  g_autoptr (HwProfile) profile = NULL;
  gint64 n_samples = strtol (argv[1], NULL, 10);

  add_definitions (builder);
  for (gint64 i = 0; i < n_samples; i++) {
    gint64 weights[] = { g_rand_int_range (rand, 1, 600000), g_rand_int_range (rand, 1, 9) };

    hw_builder_add_sample (builder, DURATION * i / n_samples, i % N_THREADS, wander (builder, rand),
                           0, weights);
  }
  profile = hw_builder_snapshot (builder);
  return !hw_store_save (profile, argv[2], NULL, NULL, NULL, NULL, NULL);
}
