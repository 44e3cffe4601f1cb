/* The parts that the samplers outside a process share. */

#include "engine/linux/hw-rights.h"
#include "engine/linux/hw-task.h"
#include "engine/process/hw-perf-map.h"
#include "engine/process/hw-process-table.h"
#include "support/hw-test-run.h"

#include <glib/gstdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define SECOND G_GINT64_CONSTANT (1000000000)
#define RIGHTS(...) (&(HwRights){ __VA_ARGS__ })

static void
assert_advice (const char *message, const char *cause, const char *remedy, const char *useless)
{
  hw_assert_contains (message, cause);
  hw_assert_contains (message, remedy);
  g_assert_null (strstr (message, useless));
}

static void
test_paranoid (void)
{
  static const struct {
    HwRights rights;
    int needed;
    const char *cause, *remedy, *useless;
  } cases[] = {
    { { .paranoid = 4 }, 2, "paranoid is 4", "sysctl kernel.perf_event_paranoid=2", "container" },
    { { .paranoid = 2 }, 1, "paranoid is 2", "sysctl kernel.perf_event_paranoid=1", "container" },
    { { .paranoid = 1 }, 0, "paranoid is 1", "sysctl kernel.perf_event_paranoid=0", "container" },
    { { .paranoid = 2 }, 2, "denies perf_event_open", "Allow that call", "sysctl" },
    { { .paranoid = 3, .is_root = TRUE }, 2, "even to root", "PERFMON", "sudo" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree char *message = hw_rights_explain_perf (&cases[i].rights, cases[i].needed);

    assert_advice (message, cases[i].cause, cases[i].remedy, cases[i].useless);
  }
}

static void
test_ptrace_scope (void)
{
  for (int scope = 1; scope <= 2; scope++)
    assert_advice (hw_rights_explain_ptrace (RIGHTS (.ptrace_scope = scope)),
                   "ptrace_scope forbids", "sysctl kernel.yama.ptrace_scope=0", "boot");
  assert_advice (hw_rights_explain_ptrace (RIGHTS (.ptrace_scope = 3)), "ptrace_scope is 3",
                 "start the program", "sudo");
  assert_advice (hw_rights_explain_ptrace (RIGHTS (.ptrace_scope = 0)), "denied", "sudo", "yama");
  assert_advice (hw_rights_explain_ptrace (RIGHTS (.ptrace_scope = 1, .is_root = TRUE)), "root",
                 "SYS_PTRACE", "sudo");

  assert_advice (hw_rights_explain_waits (RIGHTS (.ptrace_scope = 1)), "undumpable", "sudo",
                 "yama");
  assert_advice (hw_rights_explain_waits (RIGHTS (.ptrace_scope = 2)), "ptrace_scope is 2",
                 "sysctl kernel.yama.ptrace_scope=1", "undumpable");
  assert_advice (hw_rights_explain_waits (RIGHTS (.ptrace_scope = 3)), "ptrace_scope is 3", "Boot",
                 "sudo");
}

static void
test_kptr_restrict (void)
{
  assert_advice (hw_rights_explain_kernel_names (RIGHTS (.kptr_restrict = 1)),
                 "kptr_restrict hides", "sysctl kernel.kptr_restrict=0", "paranoid");
  assert_advice (hw_rights_explain_kernel_names (RIGHTS (.kptr_restrict = 2, .is_root = TRUE)),
                 "kptr_restrict is 2", "sysctl kernel.kptr_restrict=1", "container");
  assert_advice (hw_rights_explain_kernel_names (RIGHTS (.kptr_restrict = 1, .is_root = TRUE)),
                 "even from root", "SYSLOG", "sudo");
  assert_advice (hw_rights_explain_kernel_names (RIGHTS (.paranoid = 2)), "paranoid hides",
                 "sysctl kernel.perf_event_paranoid=1", "kptr_restrict");
}

static void
note_forgotten (gpointer forgotten, guint32 pid)
{
  g_assert_cmpuint (*(guint32 *) forgotten, ==, 0);
  *(guint32 *) forgotten = pid;
}

static guint32
get_row (HwProcessTable *table, guint32 pid, guint32 tid)
{
  return hw_thread_table_get_row (hw_process_table_get (table, pid)->threads, tid);
}

static void
test_sweep (void)
{
  HwBuilder *builder = hw_builder_new ();
  HwSymbolizer *symbolizer = hw_symbolizer_new (builder);
  HwProcessTable *table = hw_process_table_new (builder, symbolizer);
  guint32 self = getpid (), child = fork (), thread = G_MAXINT32, forgotten = 0;
  guint32 own_row, child_row, thread_row;

  if (child == 0)
    _exit (0);
  g_assert_cmpint (waitpid ((pid_t) child, NULL, 0), ==, child);
  own_row = get_row (table, self, self);
  child_row = get_row (table, child, child);
  thread_row = get_row (table, self, thread);
  hw_thread_table_end (hw_process_table_get (table, self)->threads, thread, SECOND);

  /* Records of theirs may still be waiting. */
  hw_process_table_sweep (table, SECOND, 5 * SECOND, note_forgotten, &forgotten);
  hw_process_table_sweep (table, 2 * SECOND, 6 * SECOND, note_forgotten, &forgotten);
  g_assert_cmpuint (forgotten, ==, 0);
  g_assert_cmpuint (get_row (table, child, child), ==, child_row);
  g_assert_cmpuint (get_row (table, self, thread), ==, thread_row);

  hw_process_table_sweep (table, 6 * SECOND, 7 * SECOND, note_forgotten, &forgotten);
  g_assert_cmpuint (forgotten, ==, child);
  g_assert_cmpuint (get_row (table, child, child), !=, child_row);
  g_assert_cmpuint (get_row (table, self, thread), !=, thread_row);
  g_assert_cmpuint (get_row (table, self, self), ==, own_row);

  hw_process_table_free (table);
  hw_symbolizer_free (symbolizer);
  hw_builder_free (builder);
}

static void
test_replaced_code (void)
{
  char text[] = "1040 10 older\n1100 10 beside\n1000 100 newer\n";
  HwPerfMap *map = hw_perf_map_new (fmemopen (text, strlen (text), "r"));

  hw_perf_map_read (map, TRUE);
  g_assert_cmpstr (hw_perf_map_find (map, 0x1000), ==, "newer");
  g_assert_cmpstr (hw_perf_map_find (map, 0x1048), ==, "newer");
  g_assert_cmpstr (hw_perf_map_find (map, 0x10ff), ==, "newer");
  g_assert_cmpstr (hw_perf_map_find (map, 0x1100), ==, "beside");
  g_assert_null (hw_perf_map_find (map, 0x1110));
  hw_perf_map_free (map);
}

static void
test_read_up_to_hole (void)
{
  const gsize mapped = (gsize) 100 * getpagesize (), all = 2 * mapped, start = 123;
  guint8 *memory = mmap (NULL, all, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  g_autofree guint8 *copy = g_malloc (all);
  HwTask task = { getpid (), getpid (), -1 };
  gsize size;

  g_assert_no_errno (munmap (memory + mapped, all - mapped));
  for (gsize i = 0; i < mapped; i++)
    memory[i] = i % 251;
  size = hw_task_read_memory (&task, (guintptr) memory + start, copy, all - start);
  g_assert_cmpmem (copy, size, memory + start, mapped - start);
  g_assert_cmpuint (hw_task_read_memory (&task, (guintptr) memory + start, copy, 5000), ==, 5000);
  g_assert_no_errno (munmap (memory, mapped));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/remote/rights/paranoid", test_paranoid);
  g_test_add_func ("/remote/rights/ptrace-scope", test_ptrace_scope);
  g_test_add_func ("/remote/rights/kptr-restrict", test_kptr_restrict);
  g_test_add_func ("/remote/sweep", test_sweep);
  g_test_add_func ("/remote/replaced-code", test_replaced_code);
  g_test_add_func ("/remote/read-up-to-hole", test_read_up_to_hole);
  return g_test_run ();
}
