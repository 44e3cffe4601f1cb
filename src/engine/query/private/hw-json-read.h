/* Reads saved JSON that may hold anything, without json-glib's warnings about types, and wraps what
 * is to be saved. One thread at a time for each node. */
#pragma once

#include <json-glib/json-glib.h>

/* Each takes any @node, or NULL. What they return belongs to it. */
JsonNode *hw_json_read_member (JsonNode *node, const char *name);
JsonArray *hw_json_read_array (JsonNode *node);
const char *hw_json_read_string (JsonNode *node);
gint64 hw_json_read_int (JsonNode *node, gint64 fallback);
gboolean hw_json_read_boolean (JsonNode *node);
/* Returns the place of the node's text among @words, or -1. */
int hw_json_read_word (JsonNode *node, const char *const *words, int n_words);

/* Return a new node that has taken the argument. */
JsonNode *hw_json_take_object (JsonObject *object);
JsonNode *hw_json_take_array (JsonArray *array);
