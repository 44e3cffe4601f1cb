/* The messages inside a pprof file, as protobuf-c packs and unpacks them.
 *
 * The outer message is read and written a field at a time, so that it is never held whole; its
 * field numbers are in hw-pprof.h. A member whose name ends in "_text" is a number in the file's
 * table of strings.
 */
#pragma once

#include <protobuf-c/protobuf-c.h>

/* An empty message, as in HW_PPROF_INIT (sample). */
#define HW_PPROF_INIT(name)                                                                        \
  {                                                                                                \
    .base = PROTOBUF_C_MESSAGE_INIT (&hw_pprof_##name##_descriptor)                                \
  }

typedef struct {
  ProtobufCMessage base;
  int64_t type_text;
  int64_t unit_text;
} HwPprofValueType;

typedef struct {
  ProtobufCMessage base;
  int64_t key_text;
  int64_t value_text;
  int64_t number;
} HwPprofLabel;

typedef struct {
  ProtobufCMessage base;
  size_t n_location_ids;
  uint64_t *location_ids; /* the innermost first */
  size_t n_values;
  int64_t *values;
  size_t n_labels;
  HwPprofLabel **labels;
} HwPprofSample;

typedef struct {
  ProtobufCMessage base;
  uint64_t id;
  uint64_t start;
  uint64_t limit;
  uint64_t file_offset;
  int64_t path_text;
  int64_t build_id_text;
  protobuf_c_boolean has_functions;
  protobuf_c_boolean has_files;
  protobuf_c_boolean has_lines;
  protobuf_c_boolean has_inlined_frames;
} HwPprofMapping;

typedef struct {
  ProtobufCMessage base;
  uint64_t function_id;
  int64_t line;
} HwPprofLine;

typedef struct {
  ProtobufCMessage base;
  uint64_t id;
  uint64_t mapping_id;
  uint64_t address;
  size_t n_lines;
  HwPprofLine **lines; /* each is inlined into the next */
} HwPprofLocation;

typedef struct {
  ProtobufCMessage base;
  uint64_t id;
  int64_t name_text;
  int64_t symbol_text;
  int64_t path_text;
  int64_t first_line;
} HwPprofFunction;

extern const ProtobufCMessageDescriptor hw_pprof_value_type_descriptor;
extern const ProtobufCMessageDescriptor hw_pprof_label_descriptor;
extern const ProtobufCMessageDescriptor hw_pprof_sample_descriptor;
extern const ProtobufCMessageDescriptor hw_pprof_mapping_descriptor;
extern const ProtobufCMessageDescriptor hw_pprof_line_descriptor;
extern const ProtobufCMessageDescriptor hw_pprof_location_descriptor;
extern const ProtobufCMessageDescriptor hw_pprof_function_descriptor;
