/* What hotwick-cli says of heap snapshots whose sizes are known. */
#include "engine/model/hw-heap-builder.h"
#include "engine/store/hw-store.h"
#include "support/hw-test-finding.h"
#include "support/hw-test-heap.h"
#include "support/hw-test-run.h"

#define CLI(...) hw_test_run (hw_test_built ("src/cli/hotwick-cli"), __VA_ARGS__)

static const char *
save (HwBuilder *builder, const char *name)
{
  g_autoptr (HwProfile) profile = hw_builder_snapshot (builder);
  const char *path = hw_test_scratch (name);

  g_assert_true (hw_store_save (profile, path, NULL, NULL, NULL, NULL, NULL));
  return path;
}

/* The widgets are larger, but only the sessions grow. */
static const char *
save_leak (const char *partial)
{
  g_autoptr (HwBuilder) builder = hw_test_heap_new ();

  hw_test_heap_add (builder, 1000, 4000, NULL);
  hw_test_heap_add (builder, 5000, 4000, partial);
  return save (builder, "leak.hotwick");
}

/* Takes @run. */
static void
assert_says (HwTestRun *run, int status, const char *text)
{
  g_assert_cmpint (run->status, ==, status);
  hw_assert_contains (status == 0 ? run->out : run->err, text);
  hw_test_run_free (run);
}

/* Takes @run. */
static void
assert_json (HwTestRun *run, const char *query, const char *expected)
{
  g_autoptr (JsonNode) document = json_from_string (run->out, NULL);
  g_autoptr (JsonNode) found = json_path_query (query, document, NULL);
  g_autofree char *text = json_to_string (found, FALSE);

  g_assert_cmpstr (g_strdelimit (text, "\"", '\''), ==, expected);
  hw_test_run_free (run);
}

static void
test_types_and_paths (void)
{
  const char *path = save_leak (NULL);

  assert_json (CLI ("report", path, "--view=heap", "--json"), "$.types[0,2]",
               "[{'name':'System.Byte[]','objects':9000,'bytes':22000000,'retained':22000000},"
               "{'name':'Shop.Widget','objects':4000,'bytes':128000,'retained':12128000}]");
  assert_json (CLI ("report", path, "--view=heap", "--type=Session", "--json"), "$.paths[*]",
               "[{'objects':5000,'bytes':120000,"
               "'steps':['Shop.Cache','Shop.Session[]','Shop.Session']}]");
  assert_json (CLI ("report", path, "--type=byte[]", "--snapshot=1", "--json"), "$.paths[*].bytes",
               "[12000000,2000000]");
  assert_json (CLI ("report", path, "--to=1.5", "--json"), "$.snapshot", "[1]");
  assert_json (CLI ("report", path, "--view=dominators", "--search=Session", "--json"),
               "$.nodes[*].retained", "[10121000,10121000,10120000]");
  assert_says (CLI ("report", path), 0, "Shop.Tick (static field)");
  assert_says (CLI ("report", path, "--type=List"), 0, "List<Shop.Widget>");
  assert_says (CLI ("report", path, "--type=Sess"), 2, "no type “Sess”");
  assert_says (CLI ("report", path, "--view=dominators", "--type=Session"), 2, "--search");
  assert_says (CLI ("report", path, "--view=tree"), 0, "See --view=heap");
  assert_says (CLI ("report", path, "--snapshot=3"), 2, "This session has 2 snapshots");
  assert_says (CLI ("report", path, "--view=flat", "--since=1"), 2, "are for --view=heap");
}

static void
test_comparison (void)
{
  const char *path = save_leak (NULL);

  assert_json (CLI ("report", path, "--since=1", "--json"), "$.types[*].retained_change",
               "[8096000,8096000,8000000,0,0]");
  assert_json (CLI ("report", path, "--since=1", "--type=byte[]", "--json"), "$.paths[0]",
               "[{'objects':5000,'bytes':10000000,'objects_change':4000,'bytes_change':8000000,"
               "'steps':['Shop.Cache','Shop.Session[]','Shop.Session','System.Byte[]']}]");
}

static void
test_findings (void)
{
  g_autoptr (JsonObject) growth = hw_test_find (save_leak (NULL), "heap-growth");
  g_autoptr (JsonObject) holder = hw_test_find (save_leak (NULL), "heap-holder");
  g_autoptr (HwBuilder) steady = hw_test_heap_new ();
  g_autoptr (HwBuilder) small = hw_test_heap_new ();

  hw_assert_contains (json_object_get_string_member (growth, "text"), "“Shop.Cache”");
  hw_assert_contains (json_object_get_string_member (growth, "text"), "“Shop.Session”");
  hw_assert_contains (json_object_get_string_member (holder, "text"), "“Shop.Tick”");

  hw_test_heap_add (steady, 15000, 0, NULL);
  hw_test_heap_add (steady, 17500, 0, NULL);
  g_assert_null (hw_test_find (save (steady, "steady.hotwick"), "heap-growth"));
  hw_test_heap_add (small, 10, 0, NULL);
  hw_test_heap_add (small, 1000, 0, NULL);
  g_assert_null (hw_test_find (save (small, "small.hotwick"), "heap-growth"));
  g_assert_null (hw_test_find (save (small, "small.hotwick"), "heap-holder"));
}

/* A server's services: a local variable holds them, and so does a long chain from a socket. */
static void
add_services (HwBuilder *builder, guint32 n_entries)
{
  static const char *const names[] = { "Microsoft.Services", "Shop.Audit", "Shop.Entry",
                                       "Shop.Host" };
  g_autoptr (HwHeapBuilder) heap = hw_heap_builder_new (builder);
  const guint64 n_links = 20, services = 100, audit = 101, host = 102;
  guint32 log;

  for (guint64 type = 0; type < G_N_ELEMENTS (names); type++)
    hw_heap_builder_name_type (heap, type, names[type]);
  for (guint64 i = 0; i < n_links; i++) {
    g_autofree char *name = g_strdup_printf ("System.Link%u", (guint) i);

    hw_heap_builder_name_type (heap, 10 + i, name);
    hw_heap_builder_add_reference (heap, hw_heap_builder_add_object (heap, 1 + i, 10 + i, 24),
                                   i + 1 < n_links ? 2 + i : services);
  }
  hw_heap_builder_add_root (heap, 1, HW_HEAP_ROOT_STATIC, "System.Sockets.s_all");
  hw_heap_builder_add_root (heap, host, HW_HEAP_ROOT_STACK, "Main");
  hw_heap_builder_add_reference (heap, hw_heap_builder_add_object (heap, host, 3, 24), services);
  hw_heap_builder_add_reference (heap, hw_heap_builder_add_object (heap, services, 0, 24), audit);
  log = hw_heap_builder_add_object (heap, audit, 1, 24);
  for (guint64 i = 0; i < n_entries; i++) {
    hw_heap_builder_add_object (heap, 1000 + i, 2, 1 << 20);
    hw_heap_builder_add_reference (heap, log, 1000 + i);
  }
  hw_heap_builder_finish (heap, &(HwHeapSnapshot){ 0 });
}

static void
test_services (void)
{
  g_autoptr (HwBuilder) builder = hw_test_heap_new ();
  const char *path;

  add_services (builder, 2);
  add_services (builder, 10);
  path = save (builder, "services.hotwick");
  assert_json (CLI ("info", path, "--json"), "$.findings[*].kind", "['heap-growth','heap-holder']");
  assert_says (CLI ("info", path), 0, "What “Shop.Audit” holds grew most, by 8.00 MiB");
  assert_says (CLI ("info", path), 0, "The type “Shop.Audit” keeps 10.0 MiB alive");
  assert_says (CLI ("report", path), 0,
               "s_all (static field)\n  -> (13 steps in libraries)\n  -> System.Link13\n");
  assert_says (CLI ("report", path, "--type=Entry"), 0, "(static field)\n  -> System.Link0\n");
}

static void
test_partial (void)
{
  const char *path = save_leak ("Events were lost.");

  assert_json (CLI ("report", path, "--json"), "$.snapshot", "[1]");
  assert_json (CLI ("report", path, "--snapshot=2", "--json"), "$.partial", "[true]");
  assert_json (CLI ("report", path, "--snapshot=1", "--since=2", "--json"), "$.partial", "[true]");
  assert_says (CLI ("report", path, "--snapshot=2"), 0, "~21.0 MiB");
  assert_says (CLI ("report", path, "--snapshot=2", "--view=dominators"), 0, "~11.6 MiB");
  assert_says (CLI ("export", path, "--from=1.5", "--format=folded"), 0, "[partial snapshot];Shop");
  assert_says (CLI ("info", path), 0, "Snapshot 2 is partial. Events were lost.");
}

static void
test_no_snapshot (void)
{
  g_autoptr (HwBuilder) builder = hw_test_heap_new ();
  const char *path = save (builder, "none.hotwick");

  assert_says (CLI ("report", path), 1, "The program ended before a snapshot was taken.");
  assert_says (CLI ("info", path), 0, "The program ended before a snapshot was taken.");
}

static void
test_other_commands (void)
{
  const char *path = save_leak (NULL), *first = hw_test_scratch ("first.hotwick");

  assert_says (CLI ("export", path, "--format=folded"), 0,
               "Shop.Cache;Shop.Session[];Shop.Session;System.Byte[] 10000000\n");
  assert_says (CLI ("export", path, "--to=1.5", "-o", first), 0, "");
  assert_json (CLI ("info", first, "--json"), "$.snapshots[*].bytes", "[14154000]");
  assert_says (CLI ("diff", first, path, "--fail-above=5"), 3, "");
  assert_says (CLI ("diff", path, first, "--fail-above=5"), 0, "System.Byte[]");
  assert_says (CLI ("symbolize", path, "-o", hw_test_scratch ("named.hotwick")), 0, "");
  assert_json (CLI ("info", hw_test_scratch ("named.hotwick"), "--json"), "$.snapshots[*].bytes",
               "[14154000,22250000]");
}

static void
damage (HwBuilder *builder, int way)
{
  HwHeapSnapshot *snapshot = hw_builder_edit (builder, HW_TABLE_HEAP_SNAPSHOTS, 1);
  HwHeapObject *object = hw_builder_edit (builder, HW_TABLE_HEAP_OBJECTS, snapshot->first_object);
  HwHeapReference *reference =
      hw_builder_edit (builder, HW_TABLE_HEAP_REFERENCES, snapshot->first_reference);
  HwHeapRoot *root = hw_builder_edit (builder, HW_TABLE_HEAP_ROOTS, snapshot->first_root);

  object->size = way == 0 ? -1 : way == 1 ? G_MAXINT64 : object->size;
  object->n_references += way == 2;
  reference->object = way == 3 ? snapshot->n_objects : reference->object;
  root->object = way == 4 ? snapshot->n_objects : root->object;
  snapshot->n_objects += way == 5;
  snapshot->first_root = way == 6 ? 0 : snapshot->first_root;
}

static void
test_damage (void)
{
  for (int way = 0; way < 7; way++) {
    g_autoptr (HwBuilder) builder = hw_test_heap_new ();
    const char *path;

    hw_test_heap_add (builder, 1, 1, NULL);
    hw_test_heap_add (builder, 1, 1, NULL);
    damage (builder, way);
    path = save (builder, "damaged.hotwick");
    assert_json (CLI ("report", path, "--json"), "$.snapshots[*].objects", "[6,0]");
    assert_says (CLI ("report", path, "--snapshot=2"), 0, "The snapshot is damaged");
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/heap/types-and-paths", test_types_and_paths);
  g_test_add_func ("/heap/comparison", test_comparison);
  g_test_add_func ("/heap/findings", test_findings);
  g_test_add_func ("/heap/services", test_services);
  g_test_add_func ("/heap/partial", test_partial);
  g_test_add_func ("/heap/no-snapshot", test_no_snapshot);
  g_test_add_func ("/heap/other-commands", test_other_commands);
  g_test_add_func ("/heap/damage", test_damage);
  return g_test_run ();
}
