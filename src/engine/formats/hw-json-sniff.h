/* Recognises JSON by the start of a file, without parsing it. Any thread. */
#pragma once

#include <glib.h>

#define HW_JSON_SPACES " \t\r\n"

/* Returns where in @head the document starts, below any title, or else the end of @head. */
const char *hw_json_find_document (const char *head);

/* Returns whether @head is JSON, perhaps below a title, with one of @keys in its top object, or in
 * the first object of its top array if @in_array. */
gboolean hw_json_sniff (const char *head, gboolean in_array, const char *const *keys);
