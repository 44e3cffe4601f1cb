/* Fills a profile's tables and takes snapshots of them. One thread at a time.
 *
 * The builder trusts its caller: check indices from a file or from shared memory first. */
#pragma once

#include "engine/model/hw-profile.h"

typedef struct _HwBuilder HwBuilder;

/* Rows for the caller to fill. They last until the builder next changes. */
typedef struct {
  gint64 *time;
  guint32 *thread;
  guint32 *stack;
  HwString *type; /* NULL unless hw_builder_use_types() was called */
  guint32 *wait;  /* NULL unless hw_builder_use_waits() was called; it starts as HW_WAIT_NONE */
  guint32 *size;  /* the same for hw_builder_use_sizes(); they start as 0 */
  gint64 *weights[HW_MAX_METRICS];
} HwSampleRows;

HwBuilder *hw_builder_new (void);
/* Returns a new builder with @profile's facts and strings, so that its rows can be copied. */
HwBuilder *hw_builder_new_like (const HwProfile *profile);
void hw_builder_free (HwBuilder *self);

/* Returns a new snapshot. Its cost does not depend on the number of rows. */
HwProfile *hw_builder_snapshot (HwBuilder *self);

/* The facts belong to @self, and may be changed in place. */
HwInfo *hw_builder_get_info (HwBuilder *self);

/* Strings. @text may be NULL, and @length -1; bytes that are not UTF-8 are replaced. */
HwString hw_builder_intern_string (HwBuilder *self, const char *text, gssize length);
/* Appends even a string that is already there, so that a file's numbering is kept. */
HwString hw_builder_add_string (HwBuilder *self, const char *text, gssize length);
const char *hw_builder_get_string (HwBuilder *self, HwString string);
guint32 hw_builder_count_strings (HwBuilder *self);

/* Any table. A returned row lasts until the builder next changes. */
guint32 hw_builder_add (HwBuilder *self, HwTable table, gconstpointer row);
/* Adds @n_rows rows for the caller to fill. Not for metrics. */
gpointer hw_builder_extend (HwBuilder *self, HwTable table, guint32 n_rows);
void hw_builder_copy_table (HwBuilder *self, const HwProfile *profile, HwTable table);
guint32 hw_builder_count (HwBuilder *self, HwTable table);
gconstpointer hw_builder_get (HwBuilder *self, HwTable table, guint32 row);
gpointer hw_builder_edit (HwBuilder *self, HwTable table, guint32 row);

/* These return an earlier row that is the same thing, or else add one. The members that make two
 * rows the same thing must not be edited. */

/* The same name, path and build id. */
guint32 hw_builder_intern_module (HwBuilder *self, const HwModule *module);
/* The same path. Returns HW_NONE for NULL or "". */
guint32 hw_builder_intern_file (HwBuilder *self, const char *path);
/* The same name, signature, module and file. */
guint32 hw_builder_intern_function (HwBuilder *self, const HwFunction *function);
guint32 hw_builder_intern_location (HwBuilder *self, const HwLocation *location);
/* For frames that are never named again. Use hw_builder_add() for those that are. */
guint32 hw_builder_intern_frame (HwBuilder *self, const HwFrame *frame);
/* A frame that is nothing but a function's name. @module may be HW_NONE. */
guint32 hw_builder_intern_named_frame (HwBuilder *self, const char *name, gssize length,
                                       guint32 module, HwCodeKind kind);
guint32 hw_builder_intern_stack (HwBuilder *self, guint32 parent, guint32 frame);
/* The stack that is nothing but the made-up function @name. */
guint32 hw_builder_intern_marker (HwBuilder *self, const char *name);
/* The same name. Earlier samples get weight 0. Returns HW_NONE past HW_MAX_METRICS. */
guint32 hw_builder_intern_metric (HwBuilder *self, const char *name, HwUnit unit);

/* Adds a message, unless the same text is there at that level. */
void hw_builder_add_message (HwBuilder *self, HwMessageLevel level, gint64 time, const char *format,
                             ...) G_GNUC_PRINTF (4, 5);

/* Samples. @weights has one entry for each metric so far. */
void hw_builder_add_sample (HwBuilder *self, gint64 time, guint32 thread, guint32 stack,
                            HwString type, const gint64 *weights);
void hw_builder_extend_samples (HwBuilder *self, guint32 n_samples, HwSampleRows *rows);
void hw_builder_use_types (HwBuilder *self);
void hw_builder_use_waits (HwBuilder *self);
/* Of the sample that was just added. */
void hw_builder_set_wait (HwBuilder *self, HwWaitReason reason);
void hw_builder_use_sizes (HwBuilder *self);
/* Gives the sample that was just added its size, as in hw-size-class.h. */
void hw_builder_set_size (HwBuilder *self, guint32 size);
guint32 hw_builder_count_samples (HwBuilder *self);
/* Returns one metric's whole column, to change in place. */
gint64 *hw_builder_edit_weights (HwBuilder *self, guint32 metric);
/* Adds @offset to every sample's time. Only before the first snapshot. */
void hw_builder_shift_samples (HwBuilder *self, gint64 offset);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwBuilder, hw_builder_free)
