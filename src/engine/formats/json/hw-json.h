/* Reads JSON of any size, a value at a time. One thread at a time.
 *
 * Each function takes one whole value, and skips it if it is of another type. After a fault the
 * document seems to end. Returned text lasts until the next call. */
#pragma once

#include "engine/formats/hw-import.h"
#include "engine/formats/hw-json-sniff.h"

typedef struct _HwJson HwJson;

/* Faults go to @import. Both must outlive the reader. */
HwJson *hw_json_new (HwInput *input, HwImport *import);
void hw_json_free (HwJson *self);
/* Call it after the top value. A document that lacks its end fails, unless @may_be_open. */
void hw_json_finish (HwJson *self, gboolean may_be_open);
/* Whether the document ended inside a value that has been read from. */
gboolean hw_json_has_run_out (HwJson *self);

gboolean hw_json_is_at_array (HwJson *self);
void hw_json_skip (HwJson *self);

/* After a successful enter, call the matching next until it fails, and take one value each time. */
gboolean hw_json_enter_object (HwJson *self);
const char *hw_json_next_key (HwJson *self);
gboolean hw_json_enter_array (HwJson *self);
gboolean hw_json_next_item (HwJson *self);
/* The same for an item that is kept, which counts towards a limit. */
gboolean hw_json_next_record (HwJson *self, HwImportPart part);

/* A number or a string; "" for any other value. */
const char *hw_json_take_text (HwJson *self);
/* A number, even one in quotes. */
gboolean hw_json_take_number (HwJson *self, HwDecimal *value);
/* The same, times ten to the power @shift and rounded. */
gboolean hw_json_take_scaled (HwJson *self, int shift, gint64 *value);
/* A number from 0 that fits, or HW_NONE. */
guint32 hw_json_take_index (HwJson *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwJson, hw_json_free)
