/* Reads a few facts from an assembly that CoreCLR has loaded, and so has checked. Asking the
 * runtime instead would have it copy the metadata into a slower, writable form. Any thread. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
  const uint8_t *start;
  uint32_t size;
} HwClrStream;

/* These two point into the image. */
typedef struct {
  const uint8_t *mvid;
  const char *pdb_path; /* where the compiler wrote it, or NULL */
  bool embeds_pdb;
  HwClrStream tables, strings, guids;
} HwClrImage;

typedef struct {
  uint16_t implementation; /* MethodImplAttributes */
  uint16_t attributes;
  const char *name;
} HwClrMethodRow;

/* Reads a little-endian number of up to four bytes. */
static inline uint32_t
hw_clr_peek (const uint8_t *bytes, unsigned size)
{
  uint32_t value = 0;

  while (size-- > 0)
    value = value << 8 | bytes[size];
  return value;
}

/* @base may be NULL. A flat image is laid out as its file is, rather than by sections. */
bool hw_clr_image_read (HwClrImage *self, const uint8_t *base, bool is_flat);
/* Fails unless @token is a MethodDef's, or a MemberRef's, which has only a name. */
bool hw_clr_image_read_method (const HwClrImage *self, uint32_t token, HwClrMethodRow *method);
/* Sets the rows of the fields of the type in row @type, from @first up to @end. Fails past the last
 * type. */
bool hw_clr_image_list_fields (const HwClrImage *self, uint32_t type, uint32_t *first,
                               uint32_t *end);
/* The name of the field in one of those rows, which points into the image. */
const char *hw_clr_image_name_field (const HwClrImage *self, uint32_t field);

/* @path may be NULL. */
bool hw_clr_file_exists (const char *path);

/* Whether there is a PDB for the assembly at @path. */
bool hw_clr_image_has_pdb (const HwClrImage *self, const char *path);
