/* What a row of a result stands for: a row of one profile. hw-key.h names it in a way that outlives
 * the profile. Any thread.
 *
 * Functions with the same name in modules of the same name count as one, and results use the lowest
 * such row. */
#pragma once

#include "engine/model/hw-profile.h"

/* Stands in for a stack of which "own code only" leaves nothing. */
#define HW_NAME_SYSTEM "[system code]"

typedef enum {
  HW_ITEM_ROOT, /* everything */
  HW_ITEM_PROCESS,
  HW_ITEM_THREAD,
  HW_ITEM_FUNCTION, /* the row HW_NONE is HW_NAME_SYSTEM */
  HW_ITEM_MODULE,   /* the row HW_NONE is the code outside any module */
  HW_N_ITEM_KINDS
} HwItemKind;

typedef struct {
  guint32 kind; /* HwItemKind */
  guint32 row;  /* in the table of that kind */
} HwItem;

static inline gboolean
hw_code_kind_is_own (HwCodeKind kind)
{
  return kind == HW_CODE_OWN || kind == HW_CODE_MANAGED || kind == HW_CODE_PYTHON ||
         kind == HW_CODE_JAVASCRIPT || kind == HW_CODE_JAVA || kind == HW_CODE_GO;
}

/* The word for each kind in files: "thread". */
extern const char *const hw_item_kind_names[];

/* The text belongs to @profile or is static. It is never NULL, and may hold control characters. */
const char *hw_item_get_name (const HwProfile *profile, HwItem item);
/* The short name of a function's module, or "". */
const char *hw_item_get_module (const HwProfile *profile, HwItem item);
/* HW_CODE_MARKER for the root, a process or a thread. */
HwCodeKind hw_item_get_code_kind (const HwProfile *profile, HwItem item);
/* Whether it is a function that is known only by its place, as "libc.so.6+0x2a10" is. */
gboolean hw_item_is_nameless (const HwProfile *profile, HwItem item);
/* Returns a new string: the name, with the id of a process or thread, as in "worker (4711)". */
char *hw_item_dup_label (const HwProfile *profile, HwItem item);

/* Returns a new array that gives each function or module the lowest row that it counts as. */
guint32 *hw_dup_lowest_rows (const HwProfile *profile, HwItemKind kind);

/* By name, then module, then row. */
int hw_item_compare (const HwProfile *profile, HwItem a, HwItem b);
