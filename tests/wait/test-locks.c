/* The locks of real programs have the waiters, holders and times that they have by construction. */

#include "engine/query/hw-deadlocks.h"
#include "engine/query/hw-lock-list.h"
#include "record/hw-test-record.h"
#include "support/hw-test-finding.h"
#include "support/hw-test-managed.h"

#define CONTENDER hw_test_built ("tests/record/programs/contender")
#define MILLISECOND G_GINT64_CONSTANT (1000000)

typedef struct {
  HwTestRuntime runtime;
  const char *option;
  HwLockKind kind;
} Managed;

static HwTestRecording *
record (const char *program, const char *scene)
{
  HwTestRecording *recording =
      hw_test_record (HW_TEST_AS_MOST_USERS, "--mode=wall", "--", program, scene);

  hw_test_assert_recorded (recording, 0);
  return recording;
}

static HwLockList *
list_locks (const HwTestRecording *recording)
{
  g_autoptr (HwQuery) query = hw_query_new ();
  g_autoptr (HwTestRun) run = hw_test_run (hw_test_built ("src/cli/hotwick-cli"), "report",
                                           "--view=locks", recording->path);

  g_test_message ("%s", run->out);
  g_assert_cmpint (run->status, ==, 0);
  return hw_lock_list_new (recording->profile, query, NULL, NULL);
}

/* Of the parties whose path matches the regular expression @pattern. */
static double
sum_parties (const HwLockList *list, const GPtrArray *parties, const char *pattern)
{
  double total = 0;

  for (guint i = 0; i < parties->len; i++) {
    const HwLockParty *party = parties->pdata[i];
    g_autoptr (GString) path = g_string_new (NULL);

    for (guint k = 0; k < party->stack->len; k++)
      g_string_append_printf (
          path, "%s;", hw_item_get_name (list->profile, g_array_index (party->stack, HwItem, k)));
    total += g_regex_match_simple (pattern, path->str, 0, 0) ? (double) party->total : 0;
  }
  return total;
}

static const char *
get_thread_name (const HwProfile *profile, guint32 thread)
{
  return profile->strings[profile->threads[thread].name];
}

/* The program prints its stopwatch, and how long its waiters had no free processor. On a busy
 * machine that time may fall on either side of a wait's ends. */
static void
assert_first_lock (const HwLockList *list, const char *printed, const char *waiter,
                   const char *holder)
{
  const HwContendedLock *lock = list->locks->pdata[0];
  char *rest = strstr (printed, "waited ") + strlen ("waited ");
  double stopwatch = g_ascii_strtod (rest, &rest);
  double held_up = g_ascii_strtod (rest, NULL);

  g_test_message ("%.1f ms of %.1f, held up for %.1f", (double) lock->total / 1e6, stopwatch / 1e6,
                  held_up / 1e6);
  g_assert_cmpfloat_with_epsilon ((double) lock->total, stopwatch, 0.1 * stopwatch + held_up);
  g_assert_cmpfloat (sum_parties (list, lock->waiters, waiter), >, 0.6 * (double) lock->total);
  g_assert_cmpfloat (sum_parties (list, lock->holders, holder), >,
                     MAX (0.8 * stopwatch - 2 * held_up, 0));
  g_assert_cmpfloat (sum_parties (list, lock->holders, holder), >,
                     0.5 * (double) (lock->total - lock->unheld));
}

static JsonObject *
get_first (JsonObject *object, const char *key)
{
  return json_array_get_object_element (json_object_get_array_member (object, key), 0);
}

static void
assert_json (const HwTestRecording *recording, const HwContendedLock *lock)
{
  g_autoptr (HwTestRun) run = hw_test_run (hw_test_built ("src/cli/hotwick-cli"), "report",
                                           "--view=locks", "--json", "--own-code", recording->path);
  g_autoptr (JsonNode) root = json_from_string (run->out, NULL);
  JsonObject *first = get_first (json_node_get_object (root), "locks");
  g_autofree char *waiter =
      json_to_string (json_object_get_member (get_first (first, "waiters"), "stack"), FALSE);
  g_autofree char *holder =
      json_to_string (json_object_get_member (get_first (first, "holders"), "stack"), FALSE);

  g_assert_cmpstr (json_object_get_string_member (first, "name"), ==, "cache_lock");
  g_assert_cmpint (json_object_get_int_member (first, "total"), ==, lock->total);
  g_assert_cmpint (json_object_get_int_member (first, "count"), ==, lock->count);
  g_assert_true (g_str_has_suffix (waiter, ",\"look_up\"]"));
  hw_assert_contains (holder, ",\"compact\"");
  g_assert_cmpint (json_object_get_int_member (get_first (first, "holders"), "total"), >, 0);
}

static void
test_cache (void)
{
  g_autoptr (HwTestRecording) recording = record (CONTENDER, "cache");
  g_autoptr (HwLockList) list = list_locks (recording);
  g_autoptr (JsonObject) finding = hw_test_find (recording->path, "lock");
  const HwContendedLock *lock = list->locks->pdata[0];

  assert_first_lock (list, recording->run->out, ";look_up;", ";compact;.*nanosleep");
  /* Three threads in each of 25 rounds, unless one is kept from the processor for a whole round. */
  g_assert_cmpint (lock->count, >=, 30);
  g_assert_cmpint (lock->count, <=, 200);
  assert_json (recording, lock);
  hw_assert_contains (json_object_get_string_member (finding, "text"),
                      "“cache_lock”, most of all in “look_up”");
  g_assert_null (hw_test_find (recording->path, "deadlock"));
}

/* The text shows a holder's stack only as far as the function that took the lock. */
static void
test_two_callers (void)
{
  g_autoptr (HwTestRecording) recording = record (CONTENDER, "two-callers");
  g_autoptr (HwTestRun) run = hw_test_run (hw_test_built ("src/cli/hotwick-cli"), "report",
                                           "--view=locks", recording->path);
  g_auto (GStrv) parts = g_regex_split_simple ("clock_nanosleep.* < compact\n", run->out, 0, 0);

  g_test_message ("%s", run->out);
  g_assert_cmpuint (g_strv_length (parts), ==, 2);
}

static void
test_running_holder (void)
{
  g_autoptr (HwTestRecording) recording = record (CONTENDER, "busy");
  g_autoptr (HwLockList) list = list_locks (recording);

  assert_first_lock (list, recording->run->out, ";look_up;", ";rehash;compute");
}

static const HwContendedLock *
find_named (const HwLockList *list, const char *name)
{
  for (guint i = 0; i < list->locks->len; i++) {
    const HwContendedLock *lock = list->locks->pdata[i];

    if (g_str_equal (list->profile->strings[list->profile->locks[lock->row].name], name))
      return lock;
  }
  g_error ("No lock is called %s", name);
}

/* Returns the name of the one lock that the thread called @name kept others waiting for. */
static const char *
find_held_by (const HwProfile *profile, const char *name, HwLockKind kind)
{
  guint32 lock = HW_NONE;

  g_test_message ("%s", name);
  for (guint32 i = 0; i < profile->n_lock_waits; i++) {
    const HwLockWait *wait = &profile->lock_waits[i];
    g_autofree char *path = NULL;

    if (wait->holder == HW_NONE || wait->holder_stack == HW_NONE ||
        !g_str_equal (get_thread_name (profile, wait->holder), name))
      continue;
    path = hw_test_stack_to_path (profile, wait->holder_stack);
    if (strstr (path, ";hold;") == NULL)
      continue;
    g_assert_true (lock == HW_NONE || lock == wait->lock);
    lock = wait->lock;
  }
  g_assert_cmpuint (lock, !=, HW_NONE);
  g_assert_cmpuint (profile->locks[lock].kind, ==, kind);
  return profile->strings[profile->locks[lock].name];
}

static void
test_kinds (void)
{
  static const char *const mutexes[] = { "first_lock",      "account+40",  "recursive_lock",
                                         "inheriting_lock", "robust_lock", "timed_lock",
                                         "condition_lock" };
  g_autoptr (HwTestRecording) recording = record (CONTENDER, "kinds");
  g_autoptr (HwLockList) list = list_locks (recording);
  const HwProfile *profile = recording->profile;

  for (gsize i = 0; i < G_N_ELEMENTS (mutexes); i++)
    g_assert_cmpstr (find_held_by (profile, mutexes[i], HW_LOCK_MUTEX), ==, mutexes[i]);
  g_assert_cmpstr (find_held_by (profile, "heap", HW_LOCK_MUTEX), ==, "");
  g_assert_cmpstr (find_held_by (profile, "written_lock", HW_LOCK_READ_WRITE), ==, "written_lock");
  g_assert_cmpstr (find_held_by (profile, "two writers", HW_LOCK_READ_WRITE), ==, "");
  g_assert_cmpuint (find_named (list, "read_lock")->holders->len, ==, 0);
  g_assert_cmpuint (find_named (list, "bare_lock")->holders->len, ==, 0);
  g_assert_cmpuint (profile->locks[find_named (list, "bare_lock")->row].kind, ==,
                    HW_LOCK_OWNERLESS);
  g_assert_cmpuint (list->deadlocks->len, ==, 0);
}

/* Returns a new string: each cycle's threads in order, from the first of them by name. */
static char *
describe_cycles (const HwLockList *list)
{
  const HwProfile *profile = list->profile;
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < list->deadlocks->len; i++) {
    const GArray *cycle = list->deadlocks->pdata[i];
    g_autoptr (GPtrArray) names = g_ptr_array_new ();
    guint first = 0;

    for (guint k = 0; k < cycle->len; k++) {
      guint32 thread = profile->lock_waits[g_array_index (cycle, guint32, k)].thread;

      g_ptr_array_add (names, (gpointer) get_thread_name (profile, thread));
      first = strcmp (names->pdata[k], names->pdata[first]) < 0 ? k : first;
    }
    for (guint k = 0; k < cycle->len; k++)
      g_string_append_printf (text, "%s%s", k > 0 ? " " : "[",
                              (char *) names->pdata[(first + k) % cycle->len]);
    g_string_append_c (text, ']');
  }
  return g_string_free (text, FALSE);
}

static void
test_deadlock (void)
{
  g_autoptr (HwTestRecording) recording = record (CONTENDER, "deadlock");
  g_autoptr (HwLockList) list = list_locks (recording);
  g_autoptr (JsonObject) finding = hw_test_find (recording->path, "deadlock");
  g_autofree char *cycles = describe_cycles (list);

  g_assert_cmpuint (list->deadlocks->len, ==, 2);
  hw_assert_contains (cycles, "[one two three]");
  hw_assert_contains (cycles, "[alone]");
  g_assert_false (find_named (list, "patient_lock")->is_deadlocked);
  hw_assert_contains (json_object_get_string_member (finding, "text"), "waits in “take_both”");
}

static void
test_reuse (void)
{
  g_autoptr (HwTestRecording) recording = record (CONTENDER, "reuse");
  g_autoptr (HwLockList) list = list_locks (recording);
  const HwProfile *profile = recording->profile;

  for (guint i = 0; i < 3; i++) {
    const HwContendedLock *lock = list->locks->pdata[i];

    g_assert_cmpuint (lock->holders->len, >, 0);
    g_assert_cmpint (lock->unheld, >, 100 * MILLISECOND);
  }
  for (guint32 i = 0; i < profile->n_lock_waits; i++) {
    if (profile->lock_waits[i].holder != HW_NONE)
      g_assert_cmpstr (get_thread_name (profile, profile->lock_waits[i].holder), !=, "innocent");
  }
}

static void
test_turned_off (void)
{
  g_autoptr (HwTestRecording) recording = hw_test_record (
      HW_TEST_AS_MOST_USERS, "--mode=wall", "--events=none", "--", CONTENDER, "reasons");

  hw_test_assert_recorded (recording, 0);
  g_assert_cmpint (hw_test_sum (recording->profile, "wall", ";on_mutex;"), >, 0);
  g_assert_false (hw_profile_has_locks (recording->profile));
  g_assert_null (hw_test_find (recording->path, "lock"));
}

static void
test_rust (void)
{
  const char *program = hw_test_scratch ("contender-rs");
  g_autoptr (HwTestRecording) recording = NULL;
  g_autoptr (HwTestRun) run = NULL;
  g_autoptr (HwLockList) list = NULL;
  const HwContendedLock *lock;

  if (!hw_test_need_program ("rustc"))
    return;
  run = hw_test_run ("rustc", "-Copt-level=1", "-o", program,
                     g_test_get_filename (G_TEST_DIST, "wait", "contender.rs", NULL));
  g_assert_cmpint (run->status, ==, 0);
  recording = record (program, "");
  list = list_locks (recording);

  lock = list->locks->pdata[0];
  g_assert_cmpuint (list->profile->locks[lock->row].kind, ==, HW_LOCK_OWNERLESS);
  g_assert_cmpfloat (sum_parties (list, lock->waiters, ";contender::want;"), ==, lock->total);
  g_assert_cmpint (lock->unheld, ==, lock->total);
  g_assert_cmpint (hw_test_sum (list->profile, "wall", ";contender::idle;"), >, 0);
  for (guint i = 0; i < list->locks->len; i++)
    g_assert_cmpfloat (
        sum_parties (list, ((HwContendedLock *) list->locks->pdata[i])->waiters, "Condvar"), ==, 0);
}

static const char *
compile (const Managed *managed)
{
  return hw_test_compile_csharp (managed->runtime,
                                 g_test_get_filename (G_TEST_DIST, "wait", "contender.cs", NULL),
                                 (const char *const[]){ managed->option, NULL });
}

static HwTestRecording *
record_managed (const Managed *managed, const char *scene)
{
  const char *assembly = compile (managed);
  HwTestRecording *recording;

  if (assembly == NULL)
    return NULL;
  recording = hw_test_record (HW_TEST_AS_MOST_USERS, "--mode=wall", "--",
                              hw_test_need_runtime (managed->runtime), assembly, scene);
  hw_test_assert_recorded (recording, 0);
  return recording;
}

static void
assert_managed_lock (const Managed *managed, const HwTestRecording *recording, const char *printed)
{
  g_autoptr (HwLockList) list = list_locks (recording);
  const HwContendedLock *lock = list->locks->pdata[0];

  g_assert_cmpuint (list->profile->locks[lock->row].kind, ==, managed->kind);
  assert_first_lock (list, printed, "Contender\\.Victim", "Contender\\.Holder");
}

static void
test_managed (gconstpointer managed)
{
  g_autoptr (HwTestRecording) recording = record_managed (managed, "contend");

  if (recording != NULL)
    assert_managed_lock (managed, recording, recording->run->out);
}

/* Under Yama the recorder cannot read the lock. */
static void
test_attached (gconstpointer data)
{
  const Managed *managed = data;
  const char *assembly = compile (managed);
  g_autoptr (HwTestRecording) recording = NULL;
  g_autoptr (GSubprocess) target = NULL;
  g_autofree char *printed = NULL;

  if (assembly == NULL)
    return;
  target = hw_test_start_target (HW_TEST_AS_MOST_USERS, hw_test_need_runtime (managed->runtime),
                                 assembly, "contend", "attached");
  g_free (hw_test_read_line (target));
  recording = hw_test_record (HW_TEST_AS_MOST_USERS | HW_TEST_DENY_TRACE | HW_TEST_DENY_DEBUGGING,
                              "--mode=wall", "--pid", g_subprocess_get_identifier (target));
  hw_test_assert_recorded (recording, 0);
  printed = hw_test_read_line (target);
  assert_managed_lock (managed, recording, printed);
}

static void
test_managed_deadlock (gconstpointer managed)
{
  g_autoptr (HwTestRecording) recording = record_managed (managed, "deadlock");
  g_autoptr (HwLockList) list = recording != NULL ? list_locks (recording) : NULL;
  g_autofree char *cycles = list != NULL ? describe_cycles (list) : NULL;

  if (recording != NULL)
    g_assert_cmpstr (cycles, ==, "[one two]");
}

int
main (int argc, char **argv)
{
  static const Managed monitor10 = { HW_TEST_RUNTIME_DOTNET10, NULL, HW_LOCK_MONITOR };
  static const Managed lock10 = { HW_TEST_RUNTIME_DOTNET10, "-define:HAS_LOCK", HW_LOCK_MANAGED };
  static const Managed monitor8 = { HW_TEST_RUNTIME_DOTNET8, NULL, HW_LOCK_MONITOR };

  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/native/cache", test_cache);
  g_test_add_func ("/native/two-callers", test_two_callers);
  g_test_add_func ("/native/running-holder", test_running_holder);
  g_test_add_func ("/native/kinds", test_kinds);
  g_test_add_func ("/native/deadlock", test_deadlock);
  g_test_add_func ("/native/reuse", test_reuse);
  g_test_add_func ("/native/turned-off", test_turned_off);
  g_test_add_func ("/rust", test_rust);
  g_test_add_data_func ("/dotnet10/monitor", &monitor10, test_managed);
  g_test_add_data_func ("/dotnet10/lock", &lock10, test_managed);
  g_test_add_data_func ("/dotnet10/deadlock", &monitor10, test_managed_deadlock);
  g_test_add_data_func ("/dotnet10/attached", &monitor10, test_attached);
  g_test_add_data_func ("/dotnet8/monitor", &monitor8, test_managed);
  return g_test_run ();
}
