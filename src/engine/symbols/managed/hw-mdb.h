/* Decodes the .mdb files that Mono's own compiler writes in place of a PDB. Any thread. */
#pragma once

#include "engine/symbols/managed/hw-pdb.h"

gboolean hw_mdb_has_magic (HwByteReader file);
/* Returns the MVID of the assembly that it is for; failed if it is damaged or of another version.
 */
HwByteReader hw_mdb_get_mvid (HwByteReader file);

/* Each returns FALSE if the file is damaged. */
gboolean hw_mdb_decode_points (HwByteReader file, guint32 token, GArray *points);
gboolean hw_mdb_decode_path (HwByteReader file, guint32 document, GString *path);
