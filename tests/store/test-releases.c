/* The sessions of earlier releases open whole. Each file was made up of known values, and written
 * in two appends by its release. It must never be written again. */

#include "engine/store/hw-store.h"
#include "store/hw-test-random.h"
#include "support/hw-test-profile.h"
#include "wire/hw-size-class.h"

#define MS G_GINT64_CONSTANT (1000000)

static HwProfile *
load (const char *name)
{
  g_autoptr (GFile) file =
      g_file_new_for_path (g_test_get_filename (G_TEST_DIST, "store", name, NULL));
  g_autoptr (GFileInputStream) stream = g_file_read (file, NULL, NULL);
  HwProfile *profile = hw_store_load (G_INPUT_STREAM (stream), 0, NULL, NULL, NULL, NULL);

  hw_test_assert_sound (profile);
  g_assert_true (profile->info.complete);
  return profile;
}

/* Of 0.1.0. */
static void
test_format_1 (void)
{
  g_autoptr (HwProfile) profile = load ("format-1.hotwick");
  const char *const *strings = profile->strings;

  g_assert_cmpstrv (profile->info.command, ((const char *[]){ "server", "--port=80", NULL }));
  g_assert_cmpstr (profile->info.mode, ==, "cpu");
  g_assert_cmpint (profile->info.duration, ==, 3000);
  g_assert_cmpint (profile->info.end, ==, HW_END_EXITED);
  g_assert_cmpint (profile->info.exit_status, ==, 3);

  g_assert_cmpint (hw_test_sum (profile, "cpu", "^main$"), ==, 1000);
  g_assert_cmpint (hw_test_sum (profile, "cpu", "^main;parse;peek$"), ==, 2000);
  g_assert_cmpint (hw_test_sum (profile, "bytes", "peek"), ==, -64);
  g_assert_cmpstr (strings[profile->samples.type[1]], ==, "Buffer");
  g_assert_cmpint (profile->samples.time[1], ==, 3000);

  g_assert_cmpstr (strings[profile->modules[0].build_id], ==, "c0ffee");
  g_assert_cmpuint (profile->frames[1].offset, ==, 0x1234);
  g_assert_cmpuint (profile->locations[profile->frames[1].location].line, ==, 12);
  g_assert_cmpstr (strings[profile->files[0].path], ==, "server.c");
  g_assert_cmpuint (profile->processes[0].pid, ==, 4711);
  g_assert_cmpstr (strings[profile->threads[0].name], ==, "wörker");
  g_assert_cmpint (profile->threads[0].end, ==, -1);
  g_assert_cmpstr (strings[profile->spans[0].category], ==, "gc");
  g_assert_cmpint (profile->readings[0].value, ==, 4096);
  g_assert_cmpuint (profile->readings[0].counter, ==, HW_COUNTER_RESIDENT);
  g_assert_cmpuint (profile->n_messages, ==, 1);
  g_assert_cmpstr (strings[profile->messages[0].text], ==, "Started");
}

static void
assert_stack (const HwProfile *profile, guint32 stack, const char *expected)
{
  g_autofree char *path = hw_test_stack_to_path (profile, stack);

  g_assert_cmpstr (path, ==, expected);
}

static void
check_facts (const HwProfile *profile)
{
  const HwInfo *info = &profile->info;
  const HwProcessInfo *child = &profile->processes[1];

  g_assert_cmpuint (info->n_unrecorded, ==, 2);
  g_assert_cmpint (info->unrecorded_cpu, ==, 8 * MS);
  g_assert_cmpint (info->in_step_cpu, ==, 9 * MS);
  g_assert_true (info->lacks_data && info->left_children && info->is_estimate);
  g_assert_cmpstrv (info->suppressions, ((const char *[]){ "libfontconfig.so", NULL }));

  /* The second append replaced the row of a process that was still running. */
  g_assert_cmpuint (profile->processes[0].fate, ==, HW_FATE_EXITED);
  g_assert_cmpuint (profile->processes[0].status, ==, 3);
  g_assert_cmpuint (child->parent, ==, 100);
  g_assert_cmpstr (profile->strings[child->command], ==, "\037tool\037two words");
  g_assert_cmpint (child->start, ==, 400 * MS);
  g_assert_cmpint (child->end, ==, 900 * MS);
  g_assert_cmpuint (child->fate, ==, HW_FATE_KILLED);
  g_assert_cmpuint (child->status, ==, 15);
}

static const HwLocation *
get_leaf (const HwProfile *profile, guint32 sample)
{
  return &profile->locations[profile->frames[profile->stacks[profile->samples.stack[sample]].frame]
                                 .location];
}

static void
check_code (const HwProfile *profile)
{
  static const HwCodeKind kinds[] = {
    HW_CODE_GC,         HW_CODE_JIT,
    HW_CODE_PYTHON,     HW_CODE_PYTHON_LIBRARY,
    HW_CODE_JAVASCRIPT, HW_CODE_JAVASCRIPT_LIBRARY,
    HW_CODE_JAVA,       HW_CODE_JAVA_LIBRARY,
    HW_CODE_GO,         HW_CODE_GO_LIBRARY,
  };
  const HwLocation *location = get_leaf (profile, 3);
  const HwFunction *method = &profile->functions[location->function];

  g_assert_cmpuint (location->line, ==, 12);
  g_assert_cmpuint (location->last_line, ==, 14);
  g_assert_cmpstr (profile->strings[method->plain_name], ==, "Shop.Cart<T>.Add");
  g_assert_cmpstr (profile->strings[method->parameters], ==, "(int)");
  g_assert_cmpstr (profile->strings[method->lambda], ==, "2");
  g_assert_cmpstr (profile->strings[method->instance], ==, "T = System.Int32");
  for (guint32 i = 0; i < G_N_ELEMENTS (kinds); i++)
    g_assert_cmpuint (profile->functions[get_leaf (profile, 4 + i)->function].kind, ==, kinds[i]);
}

static void
check_samples (const HwProfile *profile)
{
  g_assert_cmpint (hw_test_sum (profile, "wall", ""), ==, 746 * MS);
  g_assert_cmpint (hw_test_sum (profile, "cpu", "^main;"), ==, 40 * MS);
  g_assert_cmpint (hw_test_sum (profile, "await", "Add$"), ==, 70 * MS);
  g_assert_cmpint (hw_test_sum (profile, "temporary", "load$"), ==, 7);
  g_assert_cmpuint (profile->samples.wait[1], ==, HW_WAIT_NONE);
  g_assert_cmpuint (profile->samples.wait[2], ==, HW_WAIT_LOCK);
  g_assert_cmpuint (profile->samples.wait[3], ==, HW_WAIT_SLEEP);
  g_assert_cmpuint (profile->samples.size[14], ==, hw_size_class_of (100000) | HW_SIZE_LARGE);
  g_assert_cmpuint (profile->samples.size[15], ==, hw_size_class_of (64));
}

static void
check_lock (const HwProfile *profile)
{
  const HwLockWait *wait = &profile->lock_waits[0];
  const HwLockInfo *lock = &profile->locks[wait->lock];

  g_assert_cmphex (lock->address, ==, 0x7f0000001000);
  g_assert_cmpuint (lock->kind, ==, HW_LOCK_MUTEX);
  g_assert_cmpstr (profile->strings[lock->name], ==, "stock_lock");
  g_assert_cmpint (wait->start, ==, 40 * MS);
  g_assert_cmpint (wait->end, ==, 340 * MS);
  g_assert_cmpuint (profile->threads[wait->thread].tid, ==, 100);
  g_assert_cmpuint (profile->threads[wait->holder].tid, ==, 101);
  assert_stack (profile, wait->stack, "main;g_main_context_dispatch;load");
  assert_stack (profile, wait->holder_stack, "Shop.Cart<T>.Add");
  g_assert_cmpuint (wait->n_begun, ==, 3);
  g_assert_true (wait->is_deadlock);
}

static void
check_events (const HwProfile *profile)
{
  const char *const *strings = profile->strings;
  const HwMarkReading *reading = &profile->mark_readings[0];
  const HwMarkCounter *counter = &profile->mark_counters[reading->counter];

  g_assert_cmpstr (strings[profile->spans[0].group], ==, "gtk");
  g_assert_cmpint (profile->spans[1].size_before, ==, 9000);
  g_assert_cmpint (profile->spans[1].size_after, ==, 3024);
  g_assert_cmpuint (profile->readings[0].counter, ==, HW_COUNTER_POOL_QUEUE);
  g_assert_cmpuint (profile->readings[1].counter, ==, HW_COUNTER_POOL_THREADS);
  g_assert_cmpuint (profile->readings[2].counter, ==, HW_COUNTER_MANAGED_HEAP);

  g_assert_cmpint (reading->time, ==, 450 * MS);
  g_assert_cmpfloat (reading->value, ==, 0.75);
  g_assert_cmpuint (profile->processes[counter->process].pid, ==, 200);
  g_assert_cmpstr (strings[counter->group], ==, "cache");
  g_assert_cmpstr (strings[counter->name], ==, "hits");
  g_assert_cmpstr (strings[counter->description], ==, "Share of lookups");
}

/* In the second snapshot, a static field holds a cart, which holds an array that refers back. */
static void
check_heap (const HwProfile *profile)
{
  const HwHeapSnapshot *heap = &profile->heap_snapshots[1];
  const HwHeapObject *objects = &profile->heap_objects[heap->first_object];
  const HwHeapReference *references = &profile->heap_references[heap->first_reference];
  const HwHeapRoot *root = &profile->heap_roots[heap->first_root];

  g_assert_cmpuint (profile->n_heap_snapshots, ==, 2);
  g_assert_cmpint (heap->time, ==, 800 * MS);
  g_assert_cmpint (heap->pause, ==, 2 * MS);
  g_assert_cmpstr (profile->strings[heap->partial], ==, "The buffer was full.");
  g_assert_cmpuint (heap->n_objects, ==, 2);
  g_assert_cmpuint (heap->n_references, ==, 2);
  g_assert_cmpuint (heap->n_roots, ==, 1);
  g_assert_cmpuint (root->kind, ==, HW_HEAP_ROOT_STATIC);
  g_assert_cmpstr (profile->strings[root->name], ==, "Shop.Carts");
  g_assert_cmpstr (profile->strings[objects[root->object].type], ==, "Shop.Cart");
  g_assert_cmpuint (objects[0].n_references, ==, 1);
  g_assert_cmpint (objects[references[0].object].size, ==, 24);
  g_assert_cmpint (objects[references[1].object].size, ==, 3000);
}

/* Of 0.2.0, with every table, column and fact that it added. */
static void
test_format_1_1 (void)
{
  g_autoptr (HwProfile) profile = load ("format-1.1.hotwick");

  g_assert_cmpuint (profile->n_messages, ==, 0);
  check_facts (profile);
  check_code (profile);
  check_samples (profile);
  check_lock (profile);
  check_events (profile);
  check_heap (profile);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/store/format-1", test_format_1);
  g_test_add_func ("/store/format-1.1", test_format_1_1);
  return g_test_run ();
}
