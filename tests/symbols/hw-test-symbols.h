/* Builds the programs in programs/, which print addresses whose names are known, and names them. */
#pragma once

#include "engine/symbols/hw-symbolizer.h"
#include "support/hw-test-run.h"

/* A symbolizer, and one module that it was given. */
typedef struct {
  HwBuilder *builder;
  HwSymbolizer *symbolizer;
  guint32 module;
  char *marks; /* what the program printed */
} HwTestNames;

/* The absolute path of a file in programs/. Strings here last as long as the test program. */
const char *hw_test_get_source (const char *name);

/* Runs a shell command in the scratch folder, with $P as the programs folder. It must succeed. */
void hw_test_shell (const char *format, ...) G_GNUC_PRINTF (1, 2);

/* Has no module, and looks for debug files in the scratch folder's debug/. */
HwTestNames *hw_test_names_new (void);
/* Runs @program, in the scratch folder, and adds it. */
HwTestNames *hw_test_names_open (const char *program);
void hw_test_names_free (HwTestNames *self);

guint32 hw_test_names_add (HwTestNames *self, const char *path);

/* The address that was first printed with @label. @line may be NULL. */
guint64 hw_test_names_find_mark (HwTestNames *self, const char *label, guint *line);

/* These wait for all naming to end. */
const HwLocation *hw_test_names_get_location (HwTestNames *self, guint32 frame);
const HwLocation *hw_test_names_locate (HwTestNames *self, const char *label);
/* Such as "outer > inlined". */
const char *hw_test_names_describe_offset (HwTestNames *self, guint64 offset);
const char *hw_test_names_describe (HwTestNames *self, const char *label);

#define hw_test_row(self, table, Row, row)                                                         \
  ((const Row *) hw_builder_get ((self)->builder, HW_TABLE_##table, (row)))
#define hw_test_text(self, string) hw_builder_get_string ((self)->builder, (string))

const HwModule *hw_test_names_get_module (HwTestNames *self);
/* Checks that there is one message, and returns it. */
const char *hw_test_names_get_warning (HwTestNames *self);
/* Checks that @file is @source from programs/, with its digest. */
void hw_test_names_check_file (HwTestNames *self, guint32 file, const char *source);

/* Returns a new copy of @bytes with a few of them changed, and now and then cut short. */
GBytes *hw_test_damage (GRand *random, GBytes *bytes);
GBytes *hw_test_read (const char *path);
void hw_test_write (const char *path, GBytes *bytes);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwTestNames, hw_test_names_free)
