/* Names the Go code of one module from the runtime's own table, so that it reads the same whether
 * the module is stripped or not.
 *
 * Once made it never changes and no longer calls libelf, so any thread may ask it. The file must
 * outlast it. */
#pragma once

#include "engine/symbols/common/hw-source-files.h"
#include "engine/symbols/native/hw-elf.h"

typedef struct _HwGoNamer HwGoNamer;

/* Returns NULL unless @elf has a table that can be read. */
HwGoNamer *hw_go_namer_new (HwElf *elf);
void hw_go_namer_free (HwGoNamer *self);

/* Answers @request with its function and, given @sources, with its line and inlined calls. Returns
 * FALSE if the table does not name that address. @self may be NULL. */
gboolean hw_go_namer_answer (const HwGoNamer *self, HwSourceFiles *sources, HwBatch *batch,
                             HwSymbolRequest *request);
/* Gives the bounds of the function that holds @address, if the table has it. @self may be NULL. */
gboolean hw_go_namer_find_bounds (const HwGoNamer *self, guint64 address, guint64 *start,
                                  guint64 *end);
