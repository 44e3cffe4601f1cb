/* Gives frames their names, lines and inlined callers, on threads of its own.
 *
 * Call everything from the one thread that owns the builder. Only the two waits ever block on
 * symbol work. Names from symbol tables come first, and lines from debug information after. */
#pragma once

#include "engine/model/hw-builder.h"
#include "engine/symbols/common/hw-batch.h"
#include "engine/symbols/common/hw-downloads.h"
#include "engine/symbols/common/hw-module-file.h"
#include "engine/symbols/managed/hw-assembly.h"

#define HW_SYSTEM_DEBUG_FOLDER "/usr/lib/debug"

typedef struct _HwSymbolizer HwSymbolizer;

/* @builder must outlast the result. */
HwSymbolizer *hw_symbolizer_new (HwBuilder *builder);
/* Returns promptly: work under way is abandoned. */
void hw_symbolizer_free (HwSymbolizer *self);

/* Sets where separate debug files are, in place of /usr/lib/debug, for modules added later. */
void hw_symbolizer_set_debug_folders (HwSymbolizer *self, const char *const *folders);
/* Has modules added later ask @downloads for the debug information that this machine lacks. */
void hw_symbolizer_set_downloads (HwSymbolizer *self, HwDownloads *downloads);
/* Keeps the workers to about this many processors, but at least one. Names then go before lines.
 * With 0, the lines of the system's libraries wait for another call, or for hw_symbolizer_wait().
 */
void hw_symbolizer_set_processors (HwSymbolizer *self, guint n_processors);

/* Returns the row of @file in the modules table, which is the same each time. The file is opened
 * and checked now, so it may be deleted or rebuilt later; no descriptor stays open. If it is gone,
 * or is not the one that ran, its frames are named by address, and the first adds a warning. The
 * path "[vdso]" stands for our own vDSO, unless there is a descriptor. */
guint32 hw_symbolizer_add_module (HwSymbolizer *self, const HwModuleFile *file);

/* Returns the row in the frames table for @offset, an address as the ELF file numbers it. For a
 * return address, pass one less, which is inside the call. A new frame is called "module+…" until
 * its name is applied. A @module that is HW_NONE, or was not added here, gives a name by address.
 */
guint32 hw_symbolizer_get_frame (HwSymbolizer *self, guint32 module, guint64 offset);

/* Returns @stack with a call of @frame added. A frame in one of libc's cancellation helpers is left
 * out: see hw-cancellation.h. */
guint32 hw_symbolizer_extend_stack (HwSymbolizer *self, guint32 stack, guint32 frame);

/* Adds a module that is a .NET or Mono assembly. The build id is its MVID: the usual text of a
 * GUID, with or without dashes. hw_format_guid() makes that of the bytes. */
guint32 hw_symbolizer_add_assembly (HwSymbolizer *self, const HwModuleFile *file);
/* @token is a MethodDef's. @il_offset is negative if unknown, and then the frame has no line. */
guint32 hw_symbolizer_get_managed_frame (HwSymbolizer *self, guint32 module, guint32 token,
                                         gint32 il_offset);
/* Gives @frame, a row that the caller added, a module and an offset. */
void hw_symbolizer_move_frame (HwSymbolizer *self, guint32 frame, guint32 module, guint64 offset,
                               HwFrameDetail detail);
/* For names that are needed at once, such as a type's. Returns NULL if @module is not an assembly
 * that could be opened. The result belongs to @self. */
const HwAssembly *hw_symbolizer_get_assembly (HwSymbolizer *self, guint32 module);

/* Edits finished names into the builder and hands waiting frames to the workers. Work advances one
 * step with each call, so call it often; it costs next to nothing when there is none. Returns
 * whether the builder changed. */
gboolean hw_symbolizer_apply (HwSymbolizer *self);

/* Applies until nothing is pending, and returns TRUE; or FALSE after @timeout_us, if that is not
 * negative. */
gboolean hw_symbolizer_wait (HwSymbolizer *self, gint64 timeout_us);
/* The same, but only until every frame has its function's name. Lines may still be pending. */
gboolean hw_symbolizer_wait_for_names (HwSymbolizer *self, gint64 timeout_us);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwSymbolizer, hw_symbolizer_free)
