/* Announces CoreCLR's modules, functions and classes, each the first time that it is asked for.
 *
 * Call these from a callback or between hw_clr_enter() and hw_clr_leave(), never from a signal
 * handler. Each returns the number that records use, or 0. Asking again is one look-up. */
#pragma once

#include "agent/coreclr/hw-clr-api.h"
#include "agent/coreclr/hw-clr-image.h"

#define HW_CLR_NAME_LENGTH 512

uint32_t hw_clr_announce_module (HwClrId module);
/* For a stack, pass the result to hw_method_word(). */
uint32_t hw_clr_announce_function (HwClrId function);
uint32_t hw_clr_announce_class (HwClrId class);
/* The same for a TypeDef, which need not be loaded. It gets a new number each time. */
uint32_t hw_clr_announce_definition (HwClrId module, uint32_t token);

/* Whether the recorder could find source lines for the code of @module, once that is announced. */
bool hw_clr_module_has_lines (HwClrId module);
/* Whether @module, which may be 0, is no part of the framework or the SDK, to judge by its path. */
bool hw_clr_module_is_own (HwClrId module);
/* Fails for a module that was emitted. */
bool hw_clr_read_method_row (HwClrId module, uint32_t token, HwClrMethodRow *row);

/* Whether @function is a dynamic method of the program's, rather than a stub of the runtime's. */
bool hw_clr_function_is_emitted (HwClrId function);

/* Returns an IMetaDataImport to release, or NULL. It slows the runtime's own use of @module. */
HwClrObject *hw_clr_open_metadata (HwClrId module);

/* Converts up to a NUL or to @length, cutting what does not fit. Returns the length in @text. */
size_t hw_clr_convert_text (const HwClrChar *wide, size_t length, char *text, size_t size);
