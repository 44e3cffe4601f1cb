/* Reads an assembly's portable PDB, or else its Mono .mdb file: which lines its methods come from.
 *
 * It never changes once it is open, so any thread may use it. */
#pragma once

#include "engine/symbols/managed/hw-assembly.h"

typedef struct _HwPdb HwPdb;

/* Where the code from an IL offset on was written. */
typedef struct {
  guint32 il_offset;
  guint32 document; /* for hw_pdb_get_document() */
  guint32 line;     /* 0 for code that the compiler hides */
} HwSequencePoint;

/* Opens the PDB that is embedded in @assembly, or lies beside it or where it was built, and checks
 * that it is from the same build. If there is none, the error is HW_ERROR_NOT_FOUND. The result
 * does not need @assembly. */
HwPdb *hw_pdb_open (const HwAssembly *assembly, GError **error);
void hw_pdb_free (HwPdb *self);

/* Returns a new array of all the HwSequencePoint of a MethodDef token, by offset. It is empty for a
 * method with no source. */
GArray *hw_pdb_read_points (const HwPdb *self, guint32 token, GError **error);

/* Each returns one of @points that is not hidden, or NULL. The first finds the one that holds
 * @il_offset, or else the nearest before it; the second, the method's first line. */
const HwSequencePoint *hw_sequence_points_find (const GArray *points, guint32 il_offset);
const HwSequencePoint *hw_sequence_points_find_first (const GArray *points);

/* Returns the new path of @document. Sets @sha256, if not NULL, to the new hexadecimal digest of
 * the text that was compiled, or to NULL if the PDB has another kind. */
char *hw_pdb_get_document (const HwPdb *self, guint32 document, char **sha256, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwPdb, hw_pdb_free)
