#include "engine/query/private/hw-json-read.h"

static gboolean
holds (JsonNode *node, GType type)
{
  return node != NULL && JSON_NODE_HOLDS_VALUE (node) && json_node_get_value_type (node) == type;
}

JsonNode *
hw_json_read_member (JsonNode *node, const char *name)
{
  if (node == NULL || !JSON_NODE_HOLDS_OBJECT (node))
    return NULL;
  return json_object_get_member (json_node_get_object (node), name);
}

JsonArray *
hw_json_read_array (JsonNode *node)
{
  return node != NULL && JSON_NODE_HOLDS_ARRAY (node) ? json_node_get_array (node) : NULL;
}

const char *
hw_json_read_string (JsonNode *node)
{
  const char *text = holds (node, G_TYPE_STRING) ? json_node_get_string (node) : NULL;

  return text != NULL && g_utf8_validate (text, -1, NULL) ? text : NULL;
}

gint64
hw_json_read_int (JsonNode *node, gint64 fallback)
{
  return holds (node, G_TYPE_INT64) ? json_node_get_int (node) : fallback;
}

gboolean
hw_json_read_boolean (JsonNode *node)
{
  return holds (node, G_TYPE_BOOLEAN) && json_node_get_boolean (node);
}

int
hw_json_read_word (JsonNode *node, const char *const *words, int n_words)
{
  for (int i = 0; i < n_words; i++) {
    if (g_strcmp0 (words[i], hw_json_read_string (node)) == 0)
      return i;
  }
  return -1;
}

JsonNode *
hw_json_take_object (JsonObject *object)
{
  JsonNode *node = json_node_new (JSON_NODE_OBJECT);

  json_node_take_object (node, object);
  return node;
}

JsonNode *
hw_json_take_array (JsonArray *array)
{
  JsonNode *node = json_node_new (JSON_NODE_ARRAY);

  json_node_take_array (node, array);
  return node;
}
