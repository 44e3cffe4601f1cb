/* The start of a row in an outline: a short tree, kept in depth-first order like a call tree, but
 * with no root. The rows below row n are n + 1 to n + size - 1. */
#pragma once

#include "engine/query/hw-item.h"

typedef struct {
  const char *name; /* belongs to the profile, or is static; may hold control characters */
  HwItem item;      /* of kind HW_ITEM_ROOT for what is no item, such as a type or a file */
  guint32 depth;    /* from 0 */
  guint32 size;
} HwHeading;
