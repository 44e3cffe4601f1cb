/* Asks hotwick-cli about a session, and reads its JSON. */
#pragma once

#include "record/hw-test-record.h"

#include <json-glib/json-glib.h>

#define hw_test_cli(...) hw_test_run (hw_test_built ("src/cli/hotwick-cli"), __VA_ARGS__)
/* Returns a new object. The command must succeed. */
#define hw_test_ask(...) hw_test_take_json (hw_test_cli (__VA_ARGS__, "--json"))

static inline JsonObject *
hw_test_take_json (HwTestRun *taken)
{
  g_autoptr (HwTestRun) run = taken;
  g_autoptr (JsonNode) root = json_from_string (run->out, NULL);

  if (run->status != 0)
    g_error ("Status %d: %s", run->status, run->err);
  return json_node_dup_object (root);
}

/* The object at @position in the array @key. */
static inline JsonObject *
hw_test_get_row (JsonObject *object, const char *key, guint position)
{
  return json_array_get_object_element (json_object_get_array_member (object, key), position);
}

/* The first one there whose "name" is @name. */
static inline JsonObject *
hw_test_find_row (JsonObject *object, const char *key, const char *name)
{
  for (guint i = 0;; i++) {
    JsonObject *row = hw_test_get_row (object, key, i);

    if (g_strcmp0 (json_object_get_string_member (row, "name"), name) == 0)
      return row;
  }
}

static inline guint
hw_test_count_rows (JsonObject *object, const char *key)
{
  return json_array_get_length (json_object_get_array_member (object, key));
}
