/* One program in one process of the target: its threads, and what is at each address. Every sampler
 * asks here, so each can name every kind of code. Only for the recorder's thread. */
#pragma once

#include "engine/process/hw-address-space.h"
#include "engine/process/hw-jit-code.h"
#include "engine/process/hw-python-names.h"
#include "engine/process/hw-python-reader.h"
#include "engine/process/hw-thread-table.h"
#include "engine/process/hw-v8-reader.h"

typedef struct {
  guint32 pid;
  HwThreadTable *threads;
  HwJitCode *jit;
  HwJsPlaces *js;
  HwV8Reader *v8;
  HwBuilder *builder;
  HwPythonNames *python_names; /* NULL until they are asked for */
  gboolean has_told_of_python; /* that its frames may not be read */

  /*< private >*/
  HwSymbolizer *symbolizer;
  HwMappedFiles *files;
  HwAddressSpace *space;         /* NULL until it is asked for */
  HwPythonReader *python_reader; /* likewise */
} HwProcess;

/* It borrows @builder, @symbolizer and @files. */
HwProcess *hw_process_new (HwBuilder *builder, HwSymbolizer *symbolizer, HwMappedFiles *files,
                           guint32 pid, HwString name);
void hw_process_free (HwProcess *self);

/* Reads /proc/PID/maps, unless the mappings are known. They belong to @self. */
HwAddressSpace *hw_process_get_space (HwProcess *self);
/* The mappings are those of @parent, or none if that is NULL. */
void hw_process_reset_space (HwProcess *self, HwProcess *parent);
/* They are read again when they are next asked for. */
void hw_process_forget_space (HwProcess *self);
/* News of them may have been lost. */
void hw_process_doubt_space (HwProcess *self);

/* These belong to @self. The names are its agent's, and the reader works from outside. */
HwPythonNames *hw_process_get_python_names (HwProcess *self);
HwPythonReader *hw_process_get_python_reader (HwProcess *self);

/* Returns the frame for the code that was at @word at @time. @module is the row of the module that
 * the word's number stands for, or HW_NONE. */
guint32 hw_process_intern_frame (HwProcess *self, guint32 module, HwFrameWord word, gint64 time);
/* The same, for a word from a walk of the process's address space. A Python word holds its row. */
guint32 hw_process_intern_walked_frame (HwProcess *self, HwFrameWord word, gint64 time);
