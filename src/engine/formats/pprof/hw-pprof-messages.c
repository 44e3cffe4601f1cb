/* protobuf-c's compiler could write these tables, but the build would then need C++ protobuf. */
#include "engine/formats/pprof/hw-pprof-messages.h"

#include <glib.h>

#define FIELD(Message, number, kind, member)                                                       \
  .name = #member, .id = (number), .type = PROTOBUF_C_TYPE_##kind,                                 \
  .offset = offsetof (Message, member)

#define ONE(Message, number, kind, member)                                                         \
  {                                                                                                \
    FIELD (Message, number, kind, member), .label = PROTOBUF_C_LABEL_NONE                          \
  }

#define NUMBERS(Message, number, kind, member)                                                     \
  {                                                                                                \
    FIELD (Message, number, kind, member), .label = PROTOBUF_C_LABEL_REPEATED,                     \
                                           .quantifier_offset = offsetof (Message, n_##member),    \
                                           .flags = PROTOBUF_C_FIELD_FLAG_PACKED                   \
  }

#define MESSAGES(Message, number, item, member)                                                    \
  {                                                                                                \
    FIELD (Message, number, MESSAGE, member), .label = PROTOBUF_C_LABEL_REPEATED,                  \
                                              .quantifier_offset = offsetof (Message, n_##member), \
                                              .descriptor = &hw_pprof_##item##_descriptor          \
  }

/* The fields must be numbered from 1, in order and without a gap. */
#define DESCRIBE(Message, list)                                                                    \
  {                                                                                                \
    .magic = PROTOBUF_C__MESSAGE_DESCRIPTOR_MAGIC, .name = #Message,                               \
    .sizeof_message = sizeof (Message), .n_fields = G_N_ELEMENTS (list), .fields = (list),         \
    .n_field_ranges = 1, .field_ranges = (const ProtobufCIntRange[])                               \
    {                                                                                              \
      { 1, 0 },                                                                                    \
      {                                                                                            \
        0, G_N_ELEMENTS (list)                                                                     \
      }                                                                                            \
    }                                                                                              \
  }

static const ProtobufCFieldDescriptor value_type_fields[] = {
  ONE (HwPprofValueType, 1, INT64, type_text),
  ONE (HwPprofValueType, 2, INT64, unit_text),
};

static const ProtobufCFieldDescriptor label_fields[] = {
  ONE (HwPprofLabel, 1, INT64, key_text),
  ONE (HwPprofLabel, 2, INT64, value_text),
  ONE (HwPprofLabel, 3, INT64, number),
};

static const ProtobufCFieldDescriptor sample_fields[] = {
  NUMBERS (HwPprofSample, 1, UINT64, location_ids),
  NUMBERS (HwPprofSample, 2, INT64, values),
  MESSAGES (HwPprofSample, 3, label, labels),
};

static const ProtobufCFieldDescriptor mapping_fields[] = {
  ONE (HwPprofMapping, 1, UINT64, id),          ONE (HwPprofMapping, 2, UINT64, start),
  ONE (HwPprofMapping, 3, UINT64, limit),       ONE (HwPprofMapping, 4, UINT64, file_offset),
  ONE (HwPprofMapping, 5, INT64, path_text),    ONE (HwPprofMapping, 6, INT64, build_id_text),
  ONE (HwPprofMapping, 7, BOOL, has_functions), ONE (HwPprofMapping, 8, BOOL, has_files),
  ONE (HwPprofMapping, 9, BOOL, has_lines),     ONE (HwPprofMapping, 10, BOOL, has_inlined_frames),
};

static const ProtobufCFieldDescriptor line_fields[] = {
  ONE (HwPprofLine, 1, UINT64, function_id),
  ONE (HwPprofLine, 2, INT64, line),
};

static const ProtobufCFieldDescriptor location_fields[] = {
  ONE (HwPprofLocation, 1, UINT64, id),
  ONE (HwPprofLocation, 2, UINT64, mapping_id),
  ONE (HwPprofLocation, 3, UINT64, address),
  MESSAGES (HwPprofLocation, 4, line, lines),
};

static const ProtobufCFieldDescriptor function_fields[] = {
  ONE (HwPprofFunction, 1, UINT64, id),         ONE (HwPprofFunction, 2, INT64, name_text),
  ONE (HwPprofFunction, 3, INT64, symbol_text), ONE (HwPprofFunction, 4, INT64, path_text),
  ONE (HwPprofFunction, 5, INT64, first_line),
};

const ProtobufCMessageDescriptor hw_pprof_value_type_descriptor =
    DESCRIBE (HwPprofValueType, value_type_fields);
const ProtobufCMessageDescriptor hw_pprof_label_descriptor = DESCRIBE (HwPprofLabel, label_fields);
const ProtobufCMessageDescriptor hw_pprof_sample_descriptor =
    DESCRIBE (HwPprofSample, sample_fields);
const ProtobufCMessageDescriptor hw_pprof_mapping_descriptor =
    DESCRIBE (HwPprofMapping, mapping_fields);
const ProtobufCMessageDescriptor hw_pprof_line_descriptor = DESCRIBE (HwPprofLine, line_fields);
const ProtobufCMessageDescriptor hw_pprof_location_descriptor =
    DESCRIBE (HwPprofLocation, location_fields);
const ProtobufCMessageDescriptor hw_pprof_function_descriptor =
    DESCRIBE (HwPprofFunction, function_fields);
