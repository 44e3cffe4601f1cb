/* Reads a few facts from an assembly that CoreCLR has loaded, and so has checked. Asking the
 * runtime instead would have it copy the metadata into a slower, writable form. Any thread. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* It points into the image. */
typedef struct {
  const uint8_t *mvid;
  const char *pdb_path; /* where the compiler wrote it, or NULL */
  bool embeds_pdb;
} HwClrImage;

/* @base may be NULL. A flat image is laid out as its file is, rather than by sections. */
bool hw_clr_image_read (HwClrImage *self, const uint8_t *base, bool is_flat);

/* @path may be NULL. */
bool hw_clr_file_exists (const char *path);

/* Whether there is a PDB for the assembly at @path. */
bool hw_clr_image_has_pdb (const HwClrImage *self, const char *path);
