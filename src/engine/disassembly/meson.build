disassembly_deps = [
  symbols_dep,
  query_dep,
  cc.find_library('Zydis', has_headers: 'Zydis/Zydis.h'),
]

disassembly_dep = declare_dependency(
  link_with: static_library('hw-disassembly',
    'hw-disassembly.c',
    'hw-listing.c',
    # Weights come from files, so a sum may overflow.
    c_args: '-fwrapv',
    c_pch: gio_pch,
    dependencies: disassembly_deps,
  ),
  dependencies: disassembly_deps,
)
