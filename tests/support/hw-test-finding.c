#include "support/hw-test-finding.h"

#include "support/hw-test-run.h"

JsonObject *
hw_test_find (const char *path, const char *kind)
{
  g_autoptr (HwTestRun) run =
      hw_test_run (hw_test_built ("src/cli/hotwick-cli"), "info", path, "--json");
  g_autoptr (JsonNode) info = json_from_string (run->out, NULL);
  JsonArray *findings;

  g_assert_cmpint (run->status, ==, 0);
  findings = json_object_get_array_member (json_node_get_object (info), "findings");
  for (guint i = 0; i < json_array_get_length (findings); i++) {
    JsonObject *finding = json_array_get_object_element (findings, i);

    g_test_message ("Finding: %s", json_object_get_string_member (finding, "text"));
    if (g_str_equal (json_object_get_string_member (finding, "kind"), kind))
      return json_object_ref (finding);
  }
  return NULL;
}
