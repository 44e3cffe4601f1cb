/* Reads the findings of a session, as hotwick-cli gives them. */
#pragma once

#include <json-glib/json-glib.h>

/* Returns a new reference to the first finding of @kind in the file at @path, or NULL. */
JsonObject *hw_test_find (const char *path, const char *kind);
