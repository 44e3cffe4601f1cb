zlib_dep = dependency('zlib', include_type: 'system')
zstd_dep = dependency('libzstd', include_type: 'system')

store_dep = declare_dependency(
  link_with: static_library('hw-store',
    'hw-backup.c',
    'hw-chunk.c',
    'hw-decoder.c',
    'hw-encoder.c',
    'hw-heap-check.c',
    'hw-info-codec.c',
    'hw-schema.c',
    'hw-store.c',
    'hw-writer.c',
    c_pch: gio_pch,
    dependencies: [model_dep, zlib_dep, zstd_dep],
  ),
  dependencies: model_dep,
)
