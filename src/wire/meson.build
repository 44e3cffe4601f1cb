wire_sources = files('hw-layout.c', 'hw-obstacle.c', 'hw-ring.c', 'hw-socket.c')

wire_dep = declare_dependency(
  link_with: static_library('hw-wire', wire_sources,
    include_directories: src_inc,
    gnu_symbol_visibility: 'hidden',
  ),
  include_directories: src_inc,
)
