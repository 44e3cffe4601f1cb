/* Which functions and lines ran, and which never did. See hw-query.h for threads and errors.
 *
 * The query's range and threads choose the hits that count, so the rest show as not run. A function
 * that a transform hides or drops is left out. A profile of another mode gives no rows. */
#pragma once

#include "engine/query/hw-heading.h"
#include "engine/query/hw-query.h"
#include "engine/query/hw-text.h"

typedef enum {
  HW_COVERAGE_MODULE,
  HW_COVERAGE_FILE,
  HW_COVERAGE_FUNCTION,
} HwCoverageDepth;

typedef struct {
  guint32 hit;
  guint32 found;
} HwHits;

typedef struct {
  guint32 line; /* from 1 */
  gint64 count;
} HwLineHits;

typedef struct {
  /* A file's name is its path, or "" for the functions that have none. Overloads share an item, and
   * are named by their signatures. */
  HwHeading heading;
  HwHits functions;
  HwHits lines; /* zero where lines were not counted */
  gint64 calls;
  guint32 file; /* of a file or function; may be HW_NONE */
  guint32 line; /* where a function starts, or 0 */

  /* Of a file, in order: its lines, and the first line of each function that has no others. */
  const HwLineHits *marks;
  guint32 n_marks;
} HwCoverageRow;

typedef struct {
  HwProfile *profile;
  const HwCoverageRow *rows; /* an outline: modules and files by name, and functions by line */
  guint32 n_rows;
  HwCoverageRow total; /* only its counts are set */

  /*< private >*/
  HwLineHits *marks;
} HwCoverage;

HwCoverage *hw_coverage_new (HwProfile *profile, const HwQuery *query, GCancellable *cancellable,
                             GError **error);
HwCoverage *hw_coverage_ref (HwCoverage *self);
void hw_coverage_unref (HwCoverage *self);

/* Returns the first row for the profile's @file, or NULL. */
const HwCoverageRow *hw_coverage_find_file (const HwCoverage *self, guint32 file);
/* Returns NULL for a line of which nothing is known. */
const HwLineHits *hw_coverage_find_mark (const HwCoverageRow *file, guint32 line);

/* The name, or translated words for a file that has none. Not new. */
const char *hw_coverage_get_title (const HwCoverageRow *row);
/* Returns new, translated text: "3 of 4". */
char *hw_hits_dup_text (HwHits hits, HwTextFlags flags);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwCoverage, hw_coverage_unref)
